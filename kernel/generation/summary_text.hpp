#pragma once

#include "kernel/guest/messages.hpp"

namespace bancada::generation {

struct SummaryTexts {
    nlohmann::json described = nlohmann::json::array();  ///< Each with `name` and `text`.
    std::vector<std::string> left_out{};                 ///< The names of those that did not fit.
};

/// Disclosed summaries as a prompt gives them, in about `budget` bytes. The first get their types
/// and examples. If there are too many for that, the later ones get only their columns' names.
SummaryTexts texts_of(const std::vector<guest::Summary>& summaries, std::size_t budget);

/// A variable that starts with the table's columns names the table, and lists only its others.
guest::Summary without_columns_of(const guest::Summary& table, guest::Summary variable);

}  // namespace bancada::generation

#pragma once

#include "kernel/cell/session.hpp"

namespace bancada::cell {

struct Completion {
    std::vector<std::string> matches;
    std::size_t start = 0;  ///< The byte where the text that they replace begins.
};

/// Magics, their options, files, variables and column names. No model is called. `cursor` is in
/// bytes.
Completion complete(Session& session, std::string_view text, std::size_t cursor);
/// What is known of the magic, file, variable or column at the cursor.
std::optional<std::string> inspect(Session& session, std::string_view text, std::size_t cursor);

}  // namespace bancada::cell

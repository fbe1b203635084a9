#pragma once

#include <nlohmann/json.hpp>

#include "kernel/model/chat.hpp"
#include "kernel/output/frontend.hpp"
#include "kernel/settings/language.hpp"

namespace bancada::model {

/// A cell that ran earlier. `words` is empty for literal code.
struct Turn {
    std::string words;
    Code code;
};

/// All that a model could be told. What it is told depends on `share_values`.
struct Context {
    std::string words;
    std::optional<Language> language{};
    std::vector<Turn> earlier{};
    std::vector<nlohmann::json> tables{};     ///< Summaries made in a sandbox, each with a `name`.
    std::vector<nlohmann::json> variables{};  ///< Likewise.
    std::vector<std::string> files{};
    std::vector<std::string> secrets{};  ///< The names of those granted to the cell.
    std::vector<std::string> hosts{}, packages{};
    bool share_values = false;
};

Conversation first_prompt(const Context& context);
/// Adds failed code and its error, so that the model can try again.
void add_repair(Conversation& conversation, const Context& context, const Code& code,
                const output::Failure& failure, int line);

}  // namespace bancada::model

#pragma once

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "kernel/model/chat.hpp"
#include "kernel/settings/language.hpp"

namespace bancada::model {

/// A cell that ran earlier. `words` is empty for literal code.
struct Turn {
    std::string words;
    Code code;
    bool saw_values = false;  ///< The model that wrote it did.
};

/// What there is to tell a model. It passes through `disclose` before it is made a prompt.
struct Context {
    std::string words;
    std::optional<Language> language{};
    std::vector<Turn> earlier{};
    std::vector<nlohmann::json> tables{};     ///< Summaries made in a sandbox, each with a `name`.
    std::vector<nlohmann::json> variables{};  ///< Likewise.
    std::vector<std::string> files{};
    std::vector<std::string> secrets{};  ///< The names of those granted to the cell.
    std::vector<std::string> hosts{}, packages{};
    std::vector<std::string> hints{};
    std::map<std::string, std::string> attached_texts{};  ///< By name.
    std::vector<Attachment> attachments{};
    bool names_withheld = false;
};

/// Makes prompts from a folder of templates.
class Prompts {
public:
    explicit Prompts(fs::path folder) : folder_(std::move(folder)) {}

    /// Small models need the examples.
    Conversation first(const Context& context, bool with_examples) const;
    /// Adds failed code and its error, so that the model can try again.
    void add_repair(Conversation& conversation, const std::string& words, const Code& code,
                    const std::string& error, int line) const;

private:
    void add_examples(Conversation& conversation) const;

    fs::path folder_;
};

/// Escaped and short, so that a name or a value cannot pass for a line of the prompt.
std::string in_quotes(const std::string& text);
/// How a prompt names a column: with its position too, if some of its name is withheld.
std::string label_of(const nlohmann::json& column, std::size_t position);

}  // namespace bancada::model

#pragma once

#include "base/files.hpp"
#include "kernel/generation/code_block.hpp"
#include "kernel/privacy/look.hpp"

namespace bancada::generation {

/// The model that a prompt is for.
struct Reader {
    bool is_small = false;  ///< It needs examples, and has room for little.
    int looks = 0;          ///< How many it is offered.
    /// How it can get the text that a look shows.
    enum class Values { Never, ByConsent, Always } values = Values::Never;
};

/// Makes prompts from a folder of templates. All that it is given must have been disclosed.
class Prompts {
public:
    Prompts(fs::path folder, Reader reader) : folder_(std::move(folder)), reader_(reader) {}

    /// The instructions and examples, with which every prompt starts.
    model::Conversation opening() const;
    model::Conversation first(const privacy::Disclosed& disclosed) const;
    /// Adds failed code and its error, so that the model can try again. The cause may be among
    /// the `doubts` that came before the error, or the `text_columns`, which hold numbers as text.
    void add_repair(model::Conversation& conversation, const std::string& words, const Code& code,
                    const std::string& error, int line, const std::vector<guest::Doubt>& doubts,
                    std::set<std::string> text_columns) const;
    void add_look(model::Conversation& conversation, const Code& code,
                  const privacy::DisclosedLook& look, int looks_left) const;
    void add_doubts(model::Conversation& conversation, const Code& code,
                    const std::vector<guest::Doubt>& doubts, int looks_left) const;
    /// Says why the last reply did not run. The reply itself, which may quote values, is left out.
    void add_flaw(model::Conversation& conversation, Flaw flaw) const;

private:
    /// A folder of the user's own need not have every template.
    std::string fill(const std::string& name, const nlohmann::json& values) const;
    void add_examples(model::Conversation& conversation) const;
    model::Conversation earlier_cells(const std::vector<privacy::Turn>& turns) const;
    nlohmann::json describe_variables(const privacy::Context& context) const;
    std::string describe_files(const privacy::Context& context) const;

    fs::path folder_;
    Reader reader_;
};

}  // namespace bancada::generation

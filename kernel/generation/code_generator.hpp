#pragma once

#include "kernel/execution/outcome.hpp"
#include "kernel/generation/code_block.hpp"
#include "kernel/generation/model_access.hpp"
#include "kernel/generation/prompt.hpp"
#include "kernel/generation/prompt_history.hpp"
#include "kernel/model/routing.hpp"
#include "kernel/output/mask.hpp"
#include "kernel/output/progress_display.hpp"

namespace bancada::generation {

/// What a prose cell asks for.
struct CodeRequest {
    privacy::Context context;
    std::string model;  ///< A name, or "auto".
    std::size_t named_tables = 0;
    std::string notebook{};  ///< For the ledger.
    int cell = 0;
    bool vary = false;  ///< The last answer to these words is not wanted again.
    bool can_ask_user = false;
    /// Called before an output first goes to a hosted model. It may throw.
    std::function<void(const privacy::Output&, const std::string& model)> before_sharing =
        [](auto&, auto&) {};
};

struct GeneratedCode {
    /// Words become a program that shows them, so that they render and replay as code does.
    enum class Kind { Answer, Look, Words };

    Kind kind;
    Code code;
    std::string model;
    bool saw_values;  ///< Whether that model, or one asked before it, was shown sample values.
};

/// Has a model write one prose cell's code, with looks before it and repairs after it.
class CodeGenerator {
public:
    /// Throws before anything is sent if no model can take the request.
    CodeGenerator(CodeRequest request, ModelAccess& access, PromptHistory& history,
                  const Settings& settings, const output::Mask& mask,
                  output::ProgressDisplay& progress);

    /// Asks until a reply holds one program or only words, and throws if the attempts run out
    /// first. `use` is updated even if this throws.
    GeneratedCode generate(model::ModelUse& use, const Interrupt& interrupt);
    int attempts() const { return attempts_; }
    int looks() const { return looks_; }
    const privacy::Context& context() const { return request_.context; }
    /// The outputs that models have been sent.
    const std::vector<privacy::Output>& outputs_seen() const { return outputs_seen_; }
    Reader reader(const std::string& model) const;

    // Each tells the next `generate` what came of some code.
    void add_failure(const GeneratedCode& generated, const execution::Outcome& outcome);
    void add_doubts(const GeneratedCode& generated, const execution::Outcome& outcome);
    void add_look(const GeneratedCode& generated, const execution::Outcome& outcome,
                  privacy::LookResult result);

private:
    struct Faults {
        std::optional<guest::CodeError> error;
        std::vector<guest::Doubt> doubts;
    };
    using Feedback = std::variant<Faults, privacy::LookResult>;
    struct Step {
        std::string model;
        Code code;
        std::vector<guest::Token> tokens;
        bool saw_values;
        Feedback feedback;
    };

    privacy::Level level_of(const std::string& model) const;
    void add_steps(model::Conversation& conversation, const privacy::Disclosed& disclosed,
                   const std::string& model);
    void note_sent(const privacy::Output& output, const std::string& model);
    const model::Choice& next_choice();
    model::Conversation conversation_for(const std::string& model);
    model::Progress model_progress();
    model::Answer ask(model::ModelUse& use, const Interrupt& interrupt);
    /// Throws where asking again would not help.
    ParsedReply read(const model::Answer& answer);
    void prepare_to_ask_again(const ParsedReply& reply, Flaw flaw);

    CodeRequest request_;
    ModelAccess& access_;
    PromptHistory& history_;
    const Settings& settings_;
    const output::Mask& mask_;
    output::ProgressDisplay& progress_;
    model::CellBudget budget_;
    std::vector<model::Choice> choices_;
    std::vector<Step> steps_;
    std::vector<privacy::Output> outputs_seen_;
    std::set<std::pair<std::string, std::string>> sent_;  ///< Outputs' sources, with each model.
    bool saw_values_;
    bool room_to_think_;
    int attempts_ = 0, looks_ = 0;
    int announced_ = 0;  ///< How many of `choices_` the user has been told of.
    std::optional<Flaw> last_flaw_;
};

}  // namespace bancada::generation

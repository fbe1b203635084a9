#include "kernel/generation/code_generator.hpp"

#include <fmt/format.h>

#include "kernel/output/views.hpp"

namespace bancada::generation {
namespace {

constexpr std::size_t kErrorBytes = 400, kShownReplyBytes = 4000;
constexpr std::size_t kKeptRequests = 50, kKeptRequestBytes = 300'000;
constexpr std::size_t kLeastCachedBytes = 4000;  // providers cache no fewer than 1,024 tokens

bool has_attachments(const privacy::Context& context) {
    return !context.attachments.empty() || !context.attached_texts.empty();
}

std::string why_cut_off(bool by_budget, bool thought) {
    return fmt::format(
        "The model's reply was cut off{}, so it did not run. {}",
        thought ? ", since its thinking counts towards its length" : "",
        by_budget ? "A spending cap left no room for more. %budget shows the caps, and raises them."
        : thought ? "Lower effort or raise reply_tokens in config.toml, or choose another model "
                    "with %model."
                  : "Ask for less in one cell, raise reply_tokens in config.toml, or choose "
                    "another model with %model.");
}

/// The columns of numbers as text that the code names, in quotes, if they can cause its error.
std::set<std::string> suspect_columns(const guest::CodeError& error,
                                      const std::vector<guest::Token>& code,
                                      const privacy::Context& disclosed) {
    if (error.name != "TypeError" && error.name != "ValueError") return {};
    const std::set<std::string> named = privacy::names_in(code);
    std::set<std::string> suspects;
    for (const auto* tables : {&disclosed.tables, &disclosed.variables}) {
        for (const guest::Summary& table : *tables) {
            for (const guest::ColumnSummary& column : table.columns) {
                if (column.holds_numbers && named.contains(column.name))
                    suspects.insert(privacy::in_quotes(column.name));
            }
        }
    }
    return suspects;
}

Code code_that_shows(const std::string& words) {
    using nlohmann::json;
    return {Language::Python,
            "prose(" + json(words).dump(-1, ' ', false, json::error_handler_t::replace) + ")"};
}

}  // namespace

CodeGenerator::CodeGenerator(CodeRequest request, ModelAccess& access, PromptHistory& history,
                             const Settings& settings, const output::Mask& mask,
                             output::ProgressDisplay& progress)
    : request_(std::move(request)),
      access_(access),
      history_(history),
      settings_(settings),
      mask_(mask),
      progress_(progress),
      budget_(access.ledger, access.caps, request_.notebook),
      choices_{{request_.model, ""}},
      saw_values_(has_attachments(request_.context)),
      room_to_think_(settings.effort == "high") {
    const privacy::Context& context = request_.context;
    if (request_.model == model::kAuto) {
        // Only measured, never sent. A byte is the most that a token can be; about three is usual.
        const privacy::Disclosed largest(context, privacy::Level::Results, history.vocabulary);
        const auto tokens = model::most_tokens_in(Prompts(settings.prompts, {}).first(largest)) / 3;
        choices_ = route(access.models,
                         {context.words, request_.named_tables, context.attachments, tokens},
                         settings.auto_models);
    }
    require_able_to_read(access.models, choices_[0].model, context.attachments);
}

const model::Choice& CodeGenerator::next_choice() {
    if (std::cmp_greater_equal(attempts_, choices_.size())) return choices_.back();
    const model::Choice& choice = choices_[attempts_];
    if (std::exchange(announced_, attempts_ + 1) <= attempts_ && !choice.reason.empty()) {
        progress_.keep(
            output::aside("routing", "Chose " + choice.model + ": " + choice.reason + "."));
    }
    return choice;
}

privacy::Level CodeGenerator::level_of(const std::string& model) const {
    return privacy::level_for(access_.privacy, model::is_local(model), settings_.policy);
}

Reader CodeGenerator::reader(const std::string& model) const {
    using enum Reader::Values;
    const bool is_local = model::is_local(model);
    const bool can_ask = request_.can_ask_user && (is_local || settings_.policy.allows_sharing());
    // The embedded model's grammar has no looks, and its context no room for them.
    return {is_local || model.starts_with("ollama/"), is_local ? 0 : settings_.looks,
            level_of(model) == privacy::Level::Results ? Always
            : can_ask                                  ? ByConsent
                                                       : Never};
}

void CodeGenerator::note_sent(const privacy::Output& output, const std::string& model) {
    if (output.text.empty() || !sent_.emplace(output.source, model).second) return;
    if (!model::is_local(model)) request_.before_sharing(output, model);
    outputs_seen_.push_back(output);
    saw_values_ = true;
}

void CodeGenerator::add_steps(model::Conversation& conversation,
                              const privacy::Disclosed& disclosed, const std::string& model) {
    const Prompts prompts(settings_.prompts, reader(model));
    const privacy::Level level = level_of(model);
    const privacy::Vocabulary& known = history_.vocabulary;
    std::set<std::string> names = privacy::names_in(disclosed.context().tables);
    names.merge(privacy::names_in(disclosed.context().variables));
    names.merge(privacy::names_in(disclosed.context().databases));
    int looks_left = reader(model).looks;
    for (const Step& step : steps_) {
        // Code is no secret from the model that wrote it, nor is what it quotes from a picture or
        // a PDF that is sent again.
        const bool is_whole =
            step.model == model || !step.saw_values || !request_.context.attachments.empty();
        const Code code =
            is_whole ? step.code
                     : disclose_code(privacy::Turn{"", step.code, step.tokens}, level, known);
        if (const auto* look = std::get_if<privacy::LookResult>(&step.feedback)) {
            if (is_whole) names.merge(privacy::names_in(step.tokens));
            const privacy::DisclosedLook sent = disclose_look(*look, level, known, names, model);
            names.merge(privacy::names_in(sent.files));
            names.merge(privacy::names_in(sent.databases));
            if (sent.text) note_sent(look->output, model);
            prompts.add_look(conversation, code, sent, --looks_left);
            continue;
        }
        auto [error, doubts] = std::get<Faults>(step.feedback);
        for (auto& doubt : doubts) doubt = disclose_doubt(doubt, code, level);
        if (error) {
            const std::string text = shorten(error->name + ": " + error->message, kErrorBytes);
            prompts.add_repair(conversation, request_.context.words, code,
                               disclose_error(text, level, known), error->line, doubts,
                               suspect_columns(*error, step.tokens, disclosed.context()));
        } else {
            prompts.add_doubts(conversation, code, doubts, looks_left);
        }
    }
    if (last_flaw_) prompts.add_flaw(conversation, *last_flaw_);
}

/// Made anew for each request, since the next model may be allowed to see less.
model::Conversation CodeGenerator::conversation_for(const std::string& model) {
    if (has_attachments(request_.context) && !model::is_local(model))
        settings_.policy.require_privacy("samples");
    const privacy::Level level = level_of(model);
    const privacy::Disclosed disclosed(request_.context, level, history_.vocabulary, model);
    if (disclosed.names_withheld() && !std::exchange(history_.told_of_withholding, true)) {
        progress_.keep(
            output::aside("privacy",
                          "Some names of columns or files may be data, and were withheld from "
                          "the model. %sent shows what it got; %privacy names sends them."));
    }
    model::Conversation conversation = Prompts(settings_.prompts, reader(model)).first(disclosed);
    for (const privacy::Output& output : disclosed.context().outputs) note_sent(output, model);
    add_steps(conversation, disclosed, model);
    saw_values_ = saw_values_ || level >= privacy::Level::Samples;
    for (auto& message : conversation) message.content = mask_.apply(message.content);
    conversation.back().ends_prefix =
        reader(model).looks > 0 && model::most_tokens_in(conversation) >= kLeastCachedBytes;
    return conversation;
}

model::Progress CodeGenerator::model_progress() {
    return {[this](const std::string& status) { progress_.show_progress(status, ""); },
            [this](const std::string& text) { progress_.keep(output::notice(text)); },
            [this](const std::string& text) {
                progress_.show_detail(shorten(text, kShownReplyBytes));
            }};
}

model::Answer CodeGenerator::ask(model::ModelUse& use, const Interrupt& interrupt) {
    const std::string& model = next_choice().model;
    const model::Conversation conversation = conversation_for(model);
    model::Progress progress = model_progress();
    progress.sending = [&](const std::string& url, const std::string& body) {
        access_.sent.push_back(
            {request_.cell, url, body.substr(0, kKeptRequestBytes), body.size()});
        if (access_.sent.size() > kKeptRequests) access_.sent.pop_front();
        use.model = model;
    };
    try {
        model::Answer answer = access_.models.ask(model, conversation,
                                                  {request_.vary || attempts_ > 0, room_to_think_},
                                                  budget_, progress, interrupt);
        use = {answer.model, ++attempts_, budget_.counted(), budget_.uncounted(), looks_};
        return answer;
    } catch (...) {
        use.usage = budget_.counted();
        use.reserved = budget_.uncounted();
        throw;
    }
}

GeneratedCode CodeGenerator::generate(model::ModelUse& use, const Interrupt& interrupt) {
    using enum GeneratedCode::Kind;
    while (true) {
        const model::Answer answer = ask(use, interrupt);
        ParsedReply reply = read(answer);
        if (reply.code && reply.is_look && !reply.flaw && looks_ == settings_.looks)
            reply.flaw = Flaw::NoLooksLeft;
        last_flaw_ = reply.flaw;
        if (reply.flaw) {
            prepare_to_ask_again(reply, *reply.flaw);
            continue;
        }
        if (!reply.code) return {Words, code_that_shows(reply.answer), answer.model, saw_values_};
        if (reply.is_look) {
            use.attempts = --attempts_;
            use.looks = ++looks_;
        }
        return {reply.is_look ? Look : Answer, std::move(*reply.code), answer.model, saw_values_};
    }
}

ParsedReply CodeGenerator::read(const model::Answer& answer) {
    const model::Reply& reply = answer.reply;
    if (reply.ending == model::Ending::Refused) {
        throw Refusal("ModelError",
                      "The model declined, so nothing ran. Reword the cell, or choose another "
                      "model with %model. " +
                          shorten(trim(reply.text), 500));
    }
    ParsedReply parsed = parse_reply(reply.text);
    if (reply.ending == model::Ending::Looping) {
        parsed.flaw = Flaw::Looping;
        return parsed;
    }
    const bool thought = reply.thought || parsed.has_thinking;
    if (reply.ending != model::Ending::Truncated) {
        if (!parsed.answer.empty()) return parsed;
        if (!thought) throw Error("ModelError", "The model's reply was empty. Run the cell again.");
        parsed.flaw = Flaw::OnlyThinking;
        return parsed;
    }
    const bool can_think_longer = thought && answer.could_have_more_room;
    // A whole block in a reply that went on may be a draft, or the first of two.
    if (reply.limited_by_budget || attempts_ >= settings_.attempts ||
        !(can_think_longer || parsed.code))
        throw Error("ModelError", why_cut_off(reply.limited_by_budget, thought));
    room_to_think_ = true;
    parsed.flaw = Flaw::CutOff;
    return parsed;
}

void CodeGenerator::prepare_to_ask_again(const ParsedReply& reply, Flaw flaw) {
    if (attempts_ < settings_.attempts) {
        return progress_.keep(
            output::aside("retry", fmt::format("Reply {} {}, so the model was asked again.",
                                               attempts_, wording_of(flaw))));
    }
    if (!reply.answer.empty())
        progress_.keep(output::plain(shorten(reply.answer, kShownReplyBytes)));
    throw Error("ModelError",
                fmt::format("The model's last reply {}, so it did not run. Run the cell again, "
                            "reword it, or choose another model with %model.",
                            wording_of(flaw)));
}

void CodeGenerator::add_failure(const GeneratedCode& generated, const execution::Outcome& outcome) {
    privacy::Turn turn{"", generated.code};
    if (generated.saw_values) turn.tokens = outcome.parsed.tokens;
    learn_code(turn, history_.vocabulary);
    const guest::CodeError error = outcome.code_error.value_or(guest::CodeError());
    // Some doubts come from reading the code, and what never ran may have settled those.
    std::vector<guest::Doubt> doubts = outcome.doubts;
    std::erase_if(doubts, [&](const guest::Doubt& doubt) { return doubt.line > error.line; });
    steps_.push_back({generated.model, generated.code, outcome.parsed.tokens, generated.saw_values,
                      Faults{error, std::move(doubts)}});
}

void CodeGenerator::add_doubts(const GeneratedCode& generated, const execution::Outcome& outcome) {
    steps_.push_back({generated.model, generated.code, outcome.parsed.tokens, generated.saw_values,
                      Faults{std::nullopt, outcome.doubts}});
}

void CodeGenerator::add_look(const GeneratedCode& generated, const execution::Outcome& outcome,
                             privacy::LookResult result) {
    steps_.push_back({generated.model, generated.code, outcome.parsed.tokens, generated.saw_values,
                      std::move(result)});
}

}  // namespace bancada::generation

#include "kernel/cell/author.hpp"

#include "kernel/cell/context.hpp"
#include "kernel/model/code_block.hpp"
#include "kernel/output/views.hpp"
#include "kernel/settings/team_policy.hpp"

namespace bancada::cell {
namespace {

constexpr std::size_t kErrorBytes = 400, kKeptRequestBytes = 300'000;

std::string notebook_of(const Call& call) {
    const std::string& name = call.request.identity.notebook;
    return name.empty() ? call.session.folder : call.session.folder / name;
}

}  // namespace

Author::Author(const Call& call, const Cell& cell, const Mentions& mentions, Commentary& commentary,
               Receipt& receipt)
    : call_(call),
      session_(call.session),
      commentary_(commentary),
      receipt_(receipt),
      tab_(session_.ledger, session_.caps, notebook_of(call)) {
    const std::string model = cell.model.empty() ? session_.model : cell.model;
    session_.models.check(model);
    context_ = describe_workspace(session_, cell, mentions);
    session_.bench.require_sandbox();  // before a model is paid for code that cannot run
    saw_values_ = !cell.attached.empty();
    choices_ = {{model, ""}};
    if (model == model::kAuto) {
        const auto named = std::ranges::count_if(
            context_.tables, [&](auto& table) { return mentions.names(table.at("name")); });
        // A byte is the most that a token can be; about three is usual.
        const auto tokens = model::most_tokens_in(
                                model::Prompts(session_.settings.prompts).first(context_, false)) /
                            3;
        choices_ = route(session_.models,
                         {cell.body, static_cast<std::size_t>(named), context_.attachments, tokens},
                         session_.settings.auto_models);
    }
    require_able_to_read(session_.models, choices_[0].model, context_.attachments);
}

/// Made anew for each attempt, since the next model may be allowed to see less.
model::Conversation Author::conversation_for(const std::string& model) {
    const model::Privacy level = model::privacy_for(session_.privacy, model);
    const bool attaches = !context_.attachments.empty() || !context_.attached_texts.empty();
    if (attaches && !model::is_local(model)) team_policy().require_privacy("samples");
    const model::Context disclosed = disclose(context_, level, session_.vocabulary);
    if (disclosed.names_withheld && !std::exchange(session_.told_of_withholding, true)) {
        commentary_.keep(
            output::aside("privacy",
                          "Some names of columns or files may be data, and were withheld from "
                          "the model. %sent shows what it got; %privacy names sends them."));
    }
    const model::Prompts prompts(session_.settings.prompts);
    model::Conversation conversation =
        prompts.first(disclosed, model::is_local(model) || model.starts_with("ollama/"));
    for (const auto& [code, error, line] : failures_) {
        const model::Context attempt = disclose(
            {.words = "", .earlier = {{"", code, saw_values_ && context_.attachments.empty()}}},
            level, session_.vocabulary);
        prompts.add_repair(conversation, context_.words, attempt.earlier[0].code,
                           disclose_error(error, level, session_.vocabulary), line);
    }
    saw_values_ = saw_values_ || level == model::Privacy::Samples;
    for (auto& message : conversation)
        message.content = session_.secrets.mask().apply(message.content);
    return conversation;
}

std::optional<Code> Author::write(bool vary) {
    const bool is_new_choice = failures_.size() < choices_.size();
    const model::Choice& choice = is_new_choice ? choices_[failures_.size()] : choices_.back();
    if (is_new_choice && !choice.reason.empty()) {
        commentary_.keep(
            output::aside("routing", "Chose " + choice.model + ": " + choice.reason + "."));
    }
    const model::Conversation conversation = conversation_for(choice.model);
    model::Progress progress = commentary_.progress();
    progress.sending = [&](const std::string& url, const std::string& body) {
        session_.remember_sent(
            {call_.request.number, url, body.substr(0, kKeptRequestBytes), body.size()});
        receipt_.model = choice.model;
    };
    model::Answer answer;
    try {
        answer = session_.models.ask(choice.model, conversation, vary || !failures_.empty(), tab_,
                                     progress, session_.interrupt);
    } catch (...) {
        receipt_.usage = tab_.total();
        throw;
    }
    receipt_.usage = tab_.total();
    receipt_.model = answer.model;
    ++receipt_.attempts;
    return code_in(answer.reply);
}

std::optional<Code> Author::code_in(const model::Reply& reply) {
    const std::string text(trim(reply.text));
    if (reply.ending == model::Ending::Refused) {
        throw Error("ModelError",
                    "The model declined, so nothing ran. Reword the cell, or choose another "
                    "model with %model. " +
                        shorten(text, 500));
    }
    const auto block = model::find_code_block(reply.text);
    if (block ? !block->closed : reply.ending == model::Ending::Truncated) {
        throw Error("ModelError",
                    "The model's reply was cut off, so it did not run. Ask for less in one cell, "
                    "raise reply_tokens in config.toml, or choose another model with %model.");
    }
    if (block) return block->code;
    if (text.empty()) throw Error("ModelError", "The model's reply was empty. Run the cell again.");
    commentary_.keep(output::plain(text));
    return std::nullopt;
}

void Author::tell(const Code& code, const output::Failure& failure, int line) {
    learn_code({"", code, saw_values_}, session_.vocabulary);
    failures_.push_back({code, shorten(failure.name + ": " + failure.message, kErrorBytes), line});
}

}  // namespace bancada::cell

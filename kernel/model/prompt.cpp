#include "kernel/model/prompt.hpp"

#include <fmt/format.h>

#include <ranges>

#include "base/files.hpp"
#include "kernel/model/code_block.hpp"
#include "kernel/model/scrub.hpp"
#include "kernel/settings/settings.hpp"
#include "kernel/settings/templates.hpp"

namespace bancada::model {
namespace {

using nlohmann::json;

// Together these leave room for two repairs in the embedded model's 8,192 tokens.
constexpr std::size_t kHistoryBytes = 3000, kTableBytes = 5000, kVariableBytes = 2000;
constexpr std::size_t kMaxFiles = 30, kErrorBytes = 400;

std::string quoted(const json& text) {
    return json(shorten(text.get<std::string>(), 100))
        .dump(-1, ' ', false, json::error_handler_t::replace);
}

std::string columns_of(const json& summary, bool with_examples, std::size_t budget) {
    std::string text;
    const json columns = summary.value("columns", json::array());
    std::size_t shown = 0;
    for (; shown < columns.size() && text.size() < budget; ++shown) {
        const json& column = columns[shown];
        text += "\n  " + quoted(column.at("name")) + ": " + shorten(column.value("type", ""), 30);
        if (const int missing = column.value("missing", 0); missing > 0) {
            text += fmt::format(", {} missing", missing);
        }
        if (const auto examples = column.value("examples", "");
            with_examples && !examples.empty()) {
            text += ", like " + shorten(examples, 100);
        }
    }
    const auto total = summary.value("column_count", shown);
    if (total > shown) text += fmt::format("\n  and {} more columns", total - shown);
    return text;
}

/// Names, types and counts. Values are added in this one place, and only if they may be shared.
std::string describe(const json& summary, bool share_values, std::size_t budget) {
    std::string text = shorten(summary.value("kind", ""), 1000);
    if (const auto source = summary.value("source", ""); share_values && !source.empty()) {
        return text + "\n" + shorten(source, budget);
    }
    if (const auto value = summary.value("value", ""); share_values && !value.empty()) {
        text += " = " + shorten(value, 100);
    }
    std::string columns = columns_of(summary, share_values, budget);
    if (columns.size() >= budget) columns = columns_of(summary, false, budget);
    return text + columns;
}

json describe_all(const std::vector<json>& summaries, bool share_values, std::size_t budget) {
    json described = json::array();
    for (const auto& summary : summaries) {
        const std::string name = shorten(summary.value("name", ""), 200);
        const std::string text = describe(summary, share_values, budget);
        described.push_back({{"name", name}, {"text", text}});
        if (name.size() + text.size() >= budget) break;
        budget -= name.size() + text.size();
    }
    return described;
}

std::string request_text(const Context& context) {
    return render(
        "prompts/request.txt",
        {{"words", context.words},
         {"language", context.language ? tag_of(*context.language) : ""},
         {"tables", describe_all(context.tables, context.share_values, kTableBytes)},
         {"variables", describe_all(context.variables, context.share_values, kVariableBytes)},
         {"files", listed(context.files, kMaxFiles)},
         {"secrets", listed(context.secrets, kMaxFiles)},
         {"hosts", listed(context.hosts, kMaxFiles)},
         {"packages", listed(context.packages, kMaxFiles)}});
}

void add_examples(Conversation& conversation) {
    for (int number = 1;; ++number) {
        const fs::path file = share_folder() / fmt::format("prompts/example-{}.txt", number);
        if (!fs::exists(file)) return;
        const std::string text = read_file(file);
        const auto reply = text.find("```");
        conversation.push_back({"user", std::string(trim(text.substr(0, reply)))});
        conversation.push_back({"assistant", std::string(trim(text.substr(reply)))});
    }
}

}  // namespace

Conversation first_prompt(const Context& context) {
    // What never changes comes first, so that a server can reuse its work on it.
    Conversation conversation{{"system", render("prompts/system.txt", json::object())}};
    if (context.share_values) add_examples(conversation);

    Conversation recent;
    std::size_t bytes = 0;
    for (const Turn& turn : std::views::reverse(context.earlier)) {
        const Code code{turn.code.language, shorten(turn.code.source, kHistoryBytes / 2)};
        const std::string words =
            render("prompts/earlier.txt", {{"words", shorten(turn.words, 600)}});
        bytes += words.size() + code.source.size();
        if (bytes > kHistoryBytes) break;
        recent.insert(recent.begin(), {{"user", words}, {"assistant", fenced(code)}});
    }
    conversation.insert(conversation.end(), recent.begin(), recent.end());
    conversation.push_back({"user", request_text(context)});
    return conversation;
}

void add_repair(Conversation& conversation, const Context& context, const Code& code,
                const output::Failure& failure, int line) {
    conversation.push_back({"assistant", fenced(code)});
    std::string error = shorten(failure.name + ": " + failure.message, kErrorBytes);
    if (!context.share_values) error = scrub(error, conversation);
    // The line is quoted from the code that the model wrote, never from the sandbox.
    const auto lines = split(code.source, '\n');
    const bool has_line = line >= 1 && std::cmp_less_equal(line, lines.size());
    conversation.push_back(
        {"user", render("prompts/repair.txt", {{"error", error},
                                               {"line", has_line ? trim(lines[line - 1]) : ""},
                                               {"words", context.words},
                                               {"scrubbed", !context.share_values}})});
}

}  // namespace bancada::model

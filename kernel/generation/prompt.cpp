#include "kernel/generation/prompt.hpp"

#include <fmt/format.h>

#include <ranges>

#include "base/text.hpp"
#include "kernel/generation/databases.hpp"
#include "kernel/generation/doubts.hpp"
#include "kernel/generation/summary_text.hpp"
#include "kernel/settings/settings.hpp"
#include "kernel/settings/templates.hpp"

namespace bancada::generation {
namespace {

using model::Conversation;
using nlohmann::json;

struct Room {
    std::size_t history, older_words, tables, variables, output, names, schemas;
};
// Together these leave room for two repairs in the embedded model's 8,192 tokens.
constexpr Room kSmall{2500, 600, 5000, 2000, 600, 1000, 2000};
constexpr Room kLarge{8000, 3000, 20'000, 4000, SIZE_MAX, 3000, 12'000};
constexpr std::size_t kMaxNames = 30, kWordsBytes = 600, kLookBytes = 3000;

const Room& room_for(const Reader& reader) {
    return reader.is_small ? kSmall : kLarge;
}

std::string short_list(const std::vector<std::string>& names) {
    return shorten(listed(names, kMaxNames), kSmall.names);
}

/// Quoted from the code that the model wrote, never from the sandbox.
std::string line_of(const Code& code, int line) {
    const auto lines = split(code.source, '\n');
    const bool has_line = line >= 1 && std::cmp_less_equal(line, lines.size());
    return std::string(has_line ? trim(lines[line - 1]) : "");
}

/// For a template. Each list has an item for each doubt.
json fields_of(const std::vector<guest::Doubt>& doubts) {
    json sentences = json::array(), values = json::array(), text_columns = json::array();
    bool has_join = false;
    for (const guest::Doubt& doubt : doubts) {
        std::vector<std::string> quoted(doubt.values.size());
        std::ranges::transform(doubt.values, quoted.begin(), privacy::in_quotes);
        const bool is_text = doubt.is_about_text() && !doubt.column.empty();
        sentences.push_back(wording_of(doubt));
        values.push_back(short_list(quoted));
        text_columns.push_back(is_text ? privacy::in_quotes(doubt.column) : "");
        has_join = has_join || doubt.kind >= guest::DoubtKind::Multiplied;
    }
    return {{"doubts", sentences},
            {"values", values},
            {"text_columns", text_columns},
            {"has_join", has_join}};
}

}  // namespace

std::string Prompts::fill(const std::string& name, const json& values) const {
    const fs::path own = folder_ / name;
    return render(fs::exists(own) ? own : share_folder() / "prompts" / name, values);
}

void Prompts::add_examples(Conversation& conversation) const {
    for (int number = 1;; ++number) {
        const fs::path file = folder_ / fmt::format("example-{}.txt", number);
        if (!fs::exists(file)) return;
        const std::string text = read_file(file);
        const auto reply = text.find("```");
        conversation.push_back({"user", std::string(trim(text.substr(0, reply)))});
        conversation.push_back({"assistant", std::string(trim(text.substr(reply)))});
    }
}

Conversation Prompts::earlier_cells(const std::vector<privacy::Turn>& turns) const {
    const Room& room = room_for(reader_);
    Conversation recent;
    std::string older;  // the user's words outlast their code, since they may define something
    std::size_t bytes = 0;
    for (const privacy::Turn& turn : std::views::reverse(turns)) {
        const Code code{turn.code.language, shorten(turn.code.source, room.history / 2),
                        turn.code.connection};
        const std::string words =
            fill("earlier.txt", {{"words", shorten(turn.words, kWordsBytes)}});
        bytes += words.size() + code.source.size();
        if (bytes <= room.history) {
            recent.insert(recent.begin(), {{"user", words}, {"assistant", fenced(code)}});
        } else if (!turn.words.empty() && older.size() + words.size() <= room.older_words) {
            older.insert(0, words + "\n");
        }
    }
    if (!recent.empty()) recent[0].content.insert(0, older);
    return recent;
}

std::string Prompts::describe_files(const privacy::Context& context) const {
    const Room& room = room_for(reader_);
    std::vector<guest::Summary> summaries = context.tables;
    // A small model passes every option that it is told of, and so misreads the table.
    for (guest::Summary& summary : summaries) {
        if (reader_.is_small) summary.layout.clear();
    }
    auto [tables, names] = texts_of(summaries, room.tables);
    names.insert(names.end(), context.files.begin(), context.files.end());
    std::string files = shorten(listed(names, kMaxNames * 2), room.names);
    std::vector<std::string> folders;
    folders.reserve(context.folders.size());
    for (const auto& [folder, count] : context.folders)
        folders.push_back(fmt::format("{} in {}/", count, folder.empty() ? "." : folder));
    if (!folders.empty()) files += "; and " + short_list(folders);
    return fill("files.txt", {{"tables", std::move(tables)}, {"files", files}});
}

json Prompts::describe_variables(const privacy::Context& context) const {
    std::vector<guest::Summary> variables = context.variables;
    // On a CPU, reading the columns again would take half of a later answer's time. Only the first
    // table is sure to be described in full.
    if (reader_.is_small && !context.tables.empty()) {
        for (guest::Summary& each : variables) each = without_columns_of(context.tables[0], each);
    }
    return texts_of(variables, room_for(reader_).variables).described;
}

Conversation Prompts::opening() const {
    const json rules{{"looks", reader_.looks},
                     {"asks", !reader_.is_small || reader_.looks > 0},
                     {"by_consent", reader_.values == Reader::Values::ByConsent},
                     {"sees_text", reader_.values == Reader::Values::Always}};
    Conversation conversation{{"system", fill("system.txt", rules)}};
    if (reader_.is_small) add_examples(conversation);
    for (model::Message& message : conversation) message.is_fixed = true;
    return conversation;
}

Conversation Prompts::first(const privacy::Disclosed& disclosed) const {
    const privacy::Context& context = disclosed.context();
    // What changes least comes first, so that a server can reuse its work on it: the instructions,
    // the notes and files, the earlier cells, and last the variables and the request.
    Conversation conversation = opening();

    json outputs = json::array();
    for (const privacy::Output& output : context.outputs) {
        const std::size_t room = output.shared_with.empty() ? room_for(reader_).output : SIZE_MAX;
        outputs.push_back({{"source", output.source}, {"text", shorten(output.text, room)}});
    }
    const json request{{"words", context.words},
                       {"language", context.language ? tag_of(*context.language) : ""},
                       {"variables", describe_variables(context)},
                       {"withheld", disclosed.names_withheld()},
                       {"secrets", short_list(context.secrets)},
                       {"hosts", short_list(context.hosts)},
                       {"packages", short_list(context.packages)},
                       {"attached", context.attached_texts},
                       {"hints", disclosed.hints()}};
    Conversation recent = earlier_cells(context.earlier);
    recent.push_back({"user", fill("request.txt", request), context.attachments});
    const auto put_above = [](model::Message& message, const std::string& text) {
        if (!text.empty()) message.content.insert(0, text + "\n\n");
    };
    put_above(recent.back(), fill("outputs.txt", {{"outputs", std::move(outputs)}}));
    put_above(recent[0],
              fill("databases.txt",
                   {{"databases", texts_of(context.databases, room_for(reader_).schemas)},
                    {"looks", reader_.looks}}));
    put_above(recent[0], describe_files(context));
    put_above(recent[0], fill("notes.txt", {{"notes", context.notes}}));
    conversation.insert(conversation.end(), recent.begin(), recent.end());
    return conversation;
}

void Prompts::add_repair(Conversation& conversation, const std::string& words, const Code& code,
                         const std::string& error, int line,
                         const std::vector<guest::Doubt>& doubts,
                         std::set<std::string> text_columns) const {
    json fields = fields_of(doubts);
    text_columns.merge(fields["text_columns"].get<std::set<std::string>>());
    text_columns.erase("");
    fields.update({{"error", error},
                   {"line", line_of(code, line)},
                   {"words", words},
                   {"text_columns", text_columns},
                   {"scrubbed", error.find("…") != std::string::npos}});
    conversation.push_back({"assistant", fenced(code)});
    conversation.push_back({"user", fill("repair.txt", fields)});
}

void Prompts::add_look(Conversation& conversation, const Code& code,
                       const privacy::DisclosedLook& look, int looks_left) const {
    conversation.push_back({"assistant", fenced(code, true)});
    conversation.push_back(
        {"user", fill("look.txt", {{"files", texts_of(look.files, kLookBytes).described},
                                   {"databases", texts_of(look.databases, kLookBytes * 2)},
                                   {"values", texts_of(look.values, kLookBytes).described},
                                   {"has_text", look.text.has_value()},
                                   {"text", look.text.value_or("")},
                                   {"refused", look.was_refused},
                                   {"error", look.error},
                                   {"line", line_of(code, look.line)},
                                   {"left", looks_left}})});
}

void Prompts::add_doubts(Conversation& conversation, const Code& code,
                         const std::vector<guest::Doubt>& doubts, int looks_left) const {
    json fields = fields_of(doubts);
    fields["left"] = looks_left;
    conversation.push_back({"assistant", fenced(code)});
    conversation.push_back({"user", fill("doubts.txt", fields)});
}

void Prompts::add_flaw(Conversation& conversation, Flaw flaw) const {
    std::vector<std::string> tags;
    for (const LanguageTraits& language : languages()) tags.emplace_back(language.tag);
    conversation.back().content +=
        "\n\n" +
        fill("again.txt", {{"flaw", wording_of(flaw)}, {"tags", listed(tags, tags.size())}});
}

}  // namespace bancada::generation

#include "kernel/privacy/disclose.hpp"

#include <algorithm>

#include "kernel/model/routing.hpp"
#include "kernel/privacy/hints.hpp"

namespace bancada::privacy {
namespace {

using guest::TokenKind;

class SummaryFilter {
public:
    SummaryFilter(Level level, const Vocabulary& known, const Context& context)
        : level_(level),
          known_(known),
          has_several_tables_(context.tables.size() > 1),
          hints_(context.words, level >= Level::Samples) {}

    /// Code can make a name of a value, as a pivot does.
    std::string name(const std::string& text) {
        std::string sent = level_ == Level::Schema ? known_.filter(text) : text;
        names_withheld_ = names_withheld_ || sent != text;
        return sent;
    }

    /// Built anew, so that a field that is not named here is not sent.
    guest::Summary summary(const guest::Summary& whole) {
        const bool samples = level_ >= Level::Samples;
        guest::Summary sent{.name = name(whole.name),
                            .kind = kind(whole.kind),
                            .column_count = whole.column_count,
                            .value = samples ? whole.value : "",
                            .source = samples ? whole.source : "",
                            .family = whole.family,
                            .is_large = whole.is_large};
        for (std::string& member : sent.family.names) member = name(member);
        for (const std::string& part : whole.outline) sent.outline.push_back(name(part));
        sent.table = kind(whole.table);
        sent.layout = kind(whole.layout);
        for (const guest::ColumnSummary& column : whole.columns) {
            const std::string title = name(column.name);
            sent.columns.push_back({.name = title,
                                    .type = kind(column.type),
                                    .missing = column.missing,
                                    .distinct = column.distinct,
                                    .shapes = samples ? "" : column.shapes,
                                    .examples = samples ? column.examples : "",
                                    .range = samples ? column.range : "",
                                    .holds_numbers = samples && column.holds_numbers,
                                    .withheld = title != column.name});
            hints_.look_in(column.values, title,
                           label_of(sent.columns.back(), sent.columns.size() - 1) +
                               (has_several_tables_ ? " in " + sent.name : ""));
        }
        return sent;
    }

    guest::TableSchema table(const guest::TableSchema& whole) {
        guest::TableSchema sent{name(whole.name), whole.is_view};
        for (const auto& column : whole.columns) {
            sent.columns.push_back({name(column.name), name(column.type), column.is_key,
                                    name(column.to_table), name(column.to_column)});
        }
        return sent;
    }

    std::vector<std::string> hints() const { return hints_.sentences(); }
    bool names_withheld() const { return names_withheld_; }

private:
    /// A type's own name, then counts and perhaps names.
    std::string kind(const std::string& text) const {
        const auto rest = std::min(text.find_first_of(" ([<"), text.size());
        return level_ == Level::Schema
                   ? text.substr(0, rest) + known_.filter(text.substr(rest), true)
                   : text;
    }

    Level level_;
    const Vocabulary& known_;
    bool has_several_tables_;
    Hints hints_;
    bool names_withheld_ = false;
};

}  // namespace

Level level_for(const std::string& setting, bool is_local_model, const TeamPolicy& policy) {
    const auto named = [](const std::string& level) {
        const auto rank = std::ranges::find(kPrivacyRanks, level);
        return rank == kPrivacyRanks.end() ? Level::Schema
                                           : static_cast<Level>(rank - kPrivacyRanks.begin());
    };
    if (is_local_model) return setting == "default" ? Level::Results : named(setting);
    return std::min(named(setting), named(policy.privacy));
}

Disclosed::Disclosed(Context context, Level level, const Vocabulary& typed,
                     const std::string& model)
    : context_(std::move(context)) {
    std::erase_if(context_.outputs, [&](auto& output) { return !may_send(output, level, model); });
    // What the model is sent as an output need not be hidden from it in code or in a name.
    Vocabulary known = typed;
    for (const Output& output : context_.outputs) known.learn(output.text);

    SummaryFilter filter(level, known, context_);
    for (guest::Summary& table : context_.tables) table = filter.summary(table);
    for (guest::Summary& variable : context_.variables) variable = filter.summary(variable);
    for (Database& database : context_.databases) {
        for (guest::TableSchema& table : database.tables) table = filter.table(table);
    }
    for (std::string& file : context_.files) file = filter.name(file);
    for (auto& [folder, count] : context_.folders) folder = filter.name(folder);
    for (Turn& turn : context_.earlier) turn = {turn.words, disclose_code(turn, level, known)};
    hints_ = filter.hints();
    names_withheld_ = filter.names_withheld();
}

bool may_hold_a_value(const guest::Token& token) {
    return token.kind != TokenKind::Code && token.kind != TokenKind::Quote &&
           token.kind != TokenKind::Member;
}

bool may_send(const Output& output, Level level, const std::string& model) {
    return level == Level::Results ||
           (!output.shared_with.empty() &&
            (output.shared_with == model || output.shared_with == model::kAuto));
}

Code disclose_code(const Turn& turn, Level level, const Vocabulary& known) {
    if (!turn.tokens || level >= Level::Samples) return turn.code;
    Code sent{turn.code.language, "", turn.code.connection};
    for (const guest::Token& token : *turn.tokens)
        sent.source += may_hold_a_value(token) ? known.filter(token.text) : token.text;
    return sent;
}

std::string disclose_error(const std::string& error, Level level, const Vocabulary& known) {
    return level >= Level::Samples ? error : known.filter(error);
}

guest::Doubt disclose_doubt(guest::Doubt doubt, const Code& code, Level level) {
    if (level < Level::Results) doubt.values.clear();
    if (level >= Level::Samples) return doubt;
    const auto if_in_code = [&](const std::string& text) {
        return code.source.find(text) == std::string::npos ? "…" : text;
    };
    const bool has_line = doubt.line > 0 && doubt.line <= std::ranges::count(code.source, '\n') + 1;
    return {doubt.kind, has_line ? doubt.line : 0, if_in_code(doubt.literal),
            if_in_code(doubt.column)};
}

std::string without_values(const std::vector<guest::Token>& code) {
    std::string text;
    for (const auto& [kind, part] : code) {
        const bool is_value = kind == TokenKind::Text || kind == TokenKind::Comment ||
                              (kind == TokenKind::Number && part.size() > 2);
        text += kind == TokenKind::Quote ? "\"" : is_value ? "…" : part;
    }
    return text;
}

void learn_header(const guest::Summary& table, Vocabulary& known) {
    const auto ordinary = std::ranges::count_if(
        table.columns, [](auto& column) { return Vocabulary::is_ordinary(column.name); });
    known.learn(table.other_names);
    if (table.columns.empty()) known.learn(table.kind);  // a source file's functions
    // In a document, an ordinary word is as often the label of a value beside it.
    if (!table.header_is_sure && !table.table.empty()) return;
    if (!table.header_is_sure && ordinary * 3 <= std::ssize(table.columns)) return;
    for (const auto& column : table.columns) known.learn(column.name);
}

void learn_schema(const std::vector<guest::TableSchema>& tables, Vocabulary& known) {
    for (const guest::TableSchema& table : tables) {
        known.learn(table.name);
        for (const auto& column : table.columns) known.learn(column.name + " " + column.type);
    }
}

void learn_code(const Turn& turn, Vocabulary& known) {
    if (!turn.tokens) return known.learn(turn.code.source);
    for (const guest::Token& token : *turn.tokens) {
        if (!may_hold_a_value(token)) known.learn(token.text);
    }
}

}  // namespace bancada::privacy

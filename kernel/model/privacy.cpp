#include "kernel/model/privacy.hpp"

#include "kernel/model/hints.hpp"
#include "kernel/model/models.hpp"
#include "kernel/output/highlight.hpp"
#include "kernel/settings/team_policy.hpp"

namespace bancada::model {
namespace {

using nlohmann::json;

bool is_literal(const output::Token& token) {
    return !token.kind.empty() && token.kind != "keyword";
}

class Discloser {
public:
    Discloser(Privacy level, const Vocabulary& known, Context& context)
        : level_(level),
          known_(known),
          context_(context),
          hints_(context.words, level == Privacy::Samples) {}

    /// Code can make a name of a value, as a pivot does.
    std::string name(const std::string& text) {
        std::string sent = level_ == Privacy::Schema ? known_.filter(text) : text;
        context_.names_withheld = context_.names_withheld || sent != text;
        return sent;
    }

    /// A type's own name, then counts and perhaps names.
    std::string kind(const std::string& text) const {
        const auto rest = std::min(text.find_first_of(" ([<"), text.size());
        return level_ == Privacy::Schema
                   ? text.substr(0, rest) + known_.filter(text.substr(rest), true)
                   : text;
    }

    /// Built anew, so that a field that is not named here is not sent.
    json summary(const json& whole) {
        const bool samples = level_ == Privacy::Samples;
        json sent{{"name", name(whole.value("name", ""))},
                  {"kind", kind(whole.value("kind", ""))},
                  {"value", samples ? whole.value("value", "") : ""},
                  {"source", samples ? whole.value("source", "") : ""},
                  {"column_count", whole.value("column_count", 0U)},
                  {"columns", json::array()}};
        for (const json& column : whole.value("columns", json::array())) {
            const std::string title = name(column.value("name", ""));
            sent["columns"].push_back({{"name", title},
                                       {"withheld", title != column.value("name", "")},
                                       {"type", kind(column.value("type", ""))},
                                       {"missing", column.value("missing", 0)},
                                       {"distinct", column.value("distinct", 0)},
                                       {"range", samples ? column.value("range", "") : ""},
                                       {"shapes", samples ? "" : column.value("shapes", "")},
                                       {"examples", samples ? column.value("examples", "") : ""}});
            hints_.look_in(column.value("values", json::array()),
                           label_of(sent["columns"].back(), sent["columns"].size() - 1) +
                               (context_.tables.size() > 1 ? " in " + sent.value("name", "") : ""));
        }
        return sent;
    }

    /// A model that saw values may have quoted them.
    void hide_literals(Turn& turn) const {
        if (!turn.saw_values || level_ == Privacy::Samples) return;
        std::string source;
        for (const auto& token : output::highlight(turn.code)) {
            source += is_literal(token) ? known_.filter(token.text) : std::string(token.text);
        }
        turn.code.source = std::move(source);
    }

    std::vector<std::string> hints() const { return hints_.sentences(); }

private:
    Privacy level_;
    const Vocabulary& known_;
    Context& context_;
    Hints hints_;
};

}  // namespace

Privacy privacy_for(const std::string& setting, const std::string& model) {
    const auto named = [](const std::string& level) {
        return level == "samples" ? Privacy::Samples
               : level == "names" ? Privacy::Names
                                  : Privacy::Schema;
    };
    if (is_local(model)) return setting == "default" ? Privacy::Samples : named(setting);
    return std::min(named(setting), named(team_policy().privacy));
}

void learn_header(const json& table, Vocabulary& known) {
    const json columns = table.value("columns", json::array());
    const auto ordinary = std::ranges::count_if(
        columns, [](auto& column) { return Vocabulary::is_ordinary(column.value("name", "")); });
    known.learn(table.value("other_names", ""));
    if (!table.contains("columns"))
        known.learn(table.value("kind", ""));  // a source file's functions
    if (!table.value("header_is_sure", false) && ordinary * 3 <= std::ssize(columns)) return;
    for (const json& column : columns) known.learn(column.value("name", ""));
}

void learn_code(const Turn& turn, Vocabulary& known) {
    for (const auto& token : output::highlight(turn.code)) {
        if (!turn.saw_values || !is_literal(token)) known.learn(token.text);
    }
}

Context disclose(Context context, Privacy level, const Vocabulary& known) {
    Discloser discloser(level, known, context);
    for (json& table : context.tables) table = discloser.summary(table);
    for (json& variable : context.variables) variable = discloser.summary(variable);
    for (std::string& file : context.files) file = discloser.name(file);
    for (Turn& turn : context.earlier) discloser.hide_literals(turn);
    context.hints = discloser.hints();
    return context;
}

std::string disclose_error(const std::string& error, Privacy level, const Vocabulary& known) {
    return level == Privacy::Samples ? error : known.filter(error);
}

}  // namespace bancada::model

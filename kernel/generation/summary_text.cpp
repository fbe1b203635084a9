#include "kernel/generation/summary_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "kernel/privacy/context.hpp"

namespace bancada::generation {
namespace {

enum class Detail { Names, Types, Examples };

constexpr std::size_t kBriefBytes = 1200, kMaxParts = 30;
constexpr std::size_t kOverrunBytes =
    200;  // a list of columns ends after the one that passes its room

std::string columns_of(const guest::Summary& summary, Detail detail, std::size_t budget) {
    std::string text;
    std::size_t shown = 0;
    for (; shown < summary.columns.size() && text.size() < budget; ++shown) {
        const guest::ColumnSummary& column = summary.columns[shown];
        text += (detail == Detail::Names && shown > 0 ? ", " : "\n  ") +
                privacy::label_of(column, shown);
        if (detail == Detail::Names) continue;
        text += ": " + shorten(column.type, 50);
        if (column.missing > 0) text += fmt::format(", {} missing", column.missing);
        if (column.distinct > 0) text += fmt::format(", {} distinct", column.distinct);
        if (detail == Detail::Types) continue;
        if (!column.examples.empty()) text += ", like " + shorten(column.examples, 160);
        if (!column.range.empty()) text += ", from " + shorten(column.range, 160);
        if (!column.shapes.empty()) text += ", shaped " + shorten(column.shapes, 160);
        // A small model uses a call that it can copy, and not one that it is only told of.
        if (column.holds_numbers)
            text += "; as numbers: to_number(df[" + privacy::label_of(column, shown) + "])";
    }
    if (summary.column_count > shown)
        text += fmt::format("\n  and {} more columns", summary.column_count - shown);
    return text;
}

std::string family_of(const guest::Summary::Family& family) {
    if (family.files == 0) return "";
    std::string text = fmt::format(
        "{} files with the same columns (* is {}", family.files,
        shorten(fmt::format("{}", fmt::join(family.names,
                                            family.names.size() < family.files ? " to " : ", ")),
                1000));
    if (family.unchecked > 0) text += fmt::format("; {} were not checked", family.unchecked);
    if (family.strays > 0)
        text += fmt::format("; beware, {} other files match this pattern", family.strays);
    return text + "). The first is a ";
}

std::string text_of(const guest::Summary& summary, Detail detail, std::size_t budget) {
    std::string text = family_of(summary.family) + shorten(summary.kind, 1000);
    if (!summary.layout.empty()) text += "; " + shorten(summary.layout, 1000);
    if (summary.is_large) text += "; too large for read_table, so query it in sql";
    for (std::size_t i = 0; i < std::min(summary.outline.size(), kMaxParts) && text.size() < budget;
         ++i)
        text += "\n  " + privacy::in_quotes(summary.outline[i]);
    const bool has_source = !summary.source.empty() && detail == Detail::Examples;
    if (!summary.table.empty()) text += "\n  read_table gives a " + shorten(summary.table, 1000);
    if (!summary.value.empty()) text += " = " + shorten(summary.value, 100);
    std::string columns = columns_of(summary, detail, budget);
    while (columns.size() >= budget && detail != Detail::Names) {
        detail = detail == Detail::Examples ? Detail::Types : Detail::Names;
        columns = columns_of(summary, detail, budget);
    }
    if (has_source)
        columns += "\n" + shorten(summary.source, budget - std::min(columns.size(), budget / 2));
    return text + columns;
}

/// The first example tells whether code has respelled the values. A range of numbers has none.
bool is_as_read(const guest::ColumnSummary& in_file, const guest::ColumnSummary& in_variable) {
    return in_file.name == in_variable.name && in_file.type == in_variable.type &&
           in_variable.examples.starts_with(
               in_file.examples.substr(0, in_file.examples.find(", ")));
}

}  // namespace

guest::Summary without_columns_of(const guest::Summary& table, guest::Summary variable) {
    const auto [unmatched, others] =
        std::ranges::mismatch(table.columns, variable.columns, is_as_read);
    // A withheld name is given by its position, so that list must stay whole.
    if (table.columns.empty() || unmatched != table.columns.end() ||
        std::ranges::any_of(variable.columns, &guest::ColumnSummary::withheld))
        return variable;
    variable.columns.erase(variable.columns.begin(), others);
    variable.column_count -= std::min(table.columns.size(), variable.column_count);
    variable.kind += ", with the columns of " + privacy::in_quotes(table.name) +
                     (variable.columns.empty() ? "" : " and");
    return variable;
}

SummaryTexts texts_of(const std::vector<guest::Summary>& summaries, std::size_t budget) {
    const auto brief_size = [](const guest::Summary& summary) {
        return shorten(summary.name, 200).size() +
               text_of(summary, Detail::Names, kBriefBytes).size();
    };
    std::size_t for_later_ones = 0;
    for (const auto& summary : summaries) for_later_ones += brief_size(summary);

    SummaryTexts texts;
    const std::size_t most_kept_back = budget * 2 / 3;
    for (const auto& summary : summaries) {
        const std::string name = shorten(summary.name, 200);
        const std::size_t least = brief_size(summary);
        for_later_ones -= least;
        if (least > budget && !texts.described.empty()) {
            texts.left_out.push_back(name);
            continue;
        }
        const std::size_t room =
            budget - std::min({for_later_ones + kOverrunBytes, most_kept_back, budget});
        const std::string text = room > least ? text_of(summary, Detail::Examples, room)
                                              : text_of(summary, Detail::Names, kBriefBytes);
        texts.described.push_back({{"name", name}, {"text", text}});
        budget -= std::min(name.size() + text.size(), budget);
    }
    return texts;
}

}  // namespace bancada::generation

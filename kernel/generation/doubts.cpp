#include "kernel/generation/doubts.hpp"

#include <fmt/format.h>

#include "kernel/privacy/context.hpp"

namespace bancada::generation {

std::string wording_of(const guest::Doubt& doubt) {
    using enum guest::DoubtKind;
    const std::string where = doubt.line > 0 ? fmt::format(" on line {}", doubt.line) : "";
    const std::string is_text =
        (doubt.column.empty() ? "A column" : "The column " + privacy::in_quotes(doubt.column)) +
        " is text, so ";
    switch (doubt.kind) {
        case Empty:
            return "The result" + where + " is empty.";
        case Missing:
            return "The result" + where + " has only missing values.";
        case Literal:
            return fmt::format("A filter looked for {} in {}, and no row has it.",
                               privacy::in_quotes(doubt.literal),
                               doubt.column.empty()
                                   ? "the data"
                                   : "the column " + privacy::in_quotes(doubt.column));
        case TextOrder:
            return is_text + "the numbers in it were ordered letter by letter" + where +
                   ", which puts 9 above 10.";
        case TextEquality:
            return is_text + "none of its values equals the number" + where + ".";
        case TextSum:
            return is_text + "its values were joined" + where + ", not added.";
        case Multiplied:
            return "The join" + where + " multiplied rows, since a key repeats" +
                   (doubt.before > 0 ? fmt::format(": {} became {}.", doubt.before, doubt.after)
                                     : ".");
        case Unmatched:
            return "The join" + where + " found no match for " +
                   (doubt.before > 0
                        ? fmt::format("{} of {} rows.", doubt.before - doubt.after, doubt.before)
                        : "some or all of the rows.");
    }
    throw std::logic_error("no such doubt");
}

}  // namespace bancada::generation

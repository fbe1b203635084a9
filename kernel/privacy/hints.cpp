#include "kernel/privacy/hints.hpp"

#include <fmt/ranges.h>

#include <array>

#include "base/text.hpp"
#include "kernel/privacy/context.hpp"
#include "kernel/privacy/vocabulary.hpp"

namespace bancada::privacy {
namespace {

constexpr std::size_t kMaxHints = 8, kMaxParts = 100, kShortestWord = 4;
constexpr auto kQuestionWords = std::to_array<std::string_view>(
    {"most", "much", "their", "there", "these", "they", "those", "what", "where", "whose"});

/// With a space at each end, so that a search in it finds whole words.
std::string phrase_of(std::span<const std::string> words) {
    return fmt::format(" {} ", fmt::join(words, " "));
}

std::string singular(const std::string& word) {
    const bool is_plural = word.size() > kShortestWord && word.ends_with('s');
    return word.substr(0, word.size() - (is_plural ? 1 : 0));
}

bool is_telling(const std::string& word) {
    return word.size() >= kShortestWord && !Vocabulary::is_common(word) &&
           std::ranges::count(kQuestionWords, word) == 0;
}

bool is_short_word(const std::string& word) {
    return word.size() < kShortestWord && word.find_first_not_of("0123456789") != std::string::npos;
}

}  // namespace

Hints::Hints(std::string request, bool may_quote)
    : request_(std::move(request)),
      typed_(words_in(request_)),
      phrase_(phrase_of(typed_)),
      may_quote_(may_quote) {
    for (std::size_t at = 0; at < typed_.size(); ++at) {
        if (!is_telling(typed_[at])) continue;
        // A request for "poets" is about the rows that say "Poet".
        telling_words_.insert({{typed_[at], at}, {singular(typed_[at]), at}});
    }
}

bool Hints::add_whole(const std::string& value, const std::string& phrase,
                      const std::string& column) {
    if (phrase.size() < 4 || phrase_.find(phrase) == std::string::npos) return false;
    const bool as_typed = request_.find(value) != std::string::npos;
    const std::string words(trim(phrase));
    // "in" and "or" are states too, but not in that letter case.
    if (!as_typed && words.size() == 2) return false;
    const bool exact = may_quote_ || as_typed;
    wholes_.push_back(
        {phrase, fmt::format("{} is a value of {}{}", in_quotes(exact ? value : words), column,
                             exact ? "" : ", but in another letter case, accent or punctuation")});
    return true;
}

void Hints::add_part(const std::string& value, const std::string& phrase,
                     const std::string& column) {
    const auto known = std::ranges::find_if(
        parts_, [&](const Part& part) { return part.phrase == phrase && part.column == column; });
    if (known != parts_.end()) {
        known->is_in_several = known->is_in_several || known->first_value != value;
    } else if (parts_.size() < kMaxParts) {
        parts_.push_back({phrase, column, value});
    }
}

Hints::Words Hints::shared_run(Words words, std::size_t at, std::size_t typed_at) const {
    const auto is_typed = [&](std::size_t index) {
        const std::size_t place = typed_at + index - at;  // wraps round before the request's start
        return place < typed_.size() && words[index] == typed_[place];
    };
    std::size_t first = at, last = at;
    while (first > 0 && is_typed(first - 1)) --first;
    while (last + 1 < words.size() && is_typed(last + 1)) ++last;
    // "the" and "of" stand beside a word by chance.
    while (first < at && is_short_word(words[first])) ++first;
    while (last > at && is_short_word(words[last])) --last;
    return words.subspan(first, last + 1 - first);
}

void Hints::look_in(const std::vector<std::vector<std::string>>& values, const std::string& name,
                    const std::string& label) {
    for (const std::string& word : words_in(name)) column_words_.insert(singular(word));
    for (const auto& spellings : values) {
        for (const std::string& spelling : spellings) {
            const std::string& value = spellings[0];
            const auto words = words_in(spelling);
            if (wholes_.size() == kMaxHints) return;
            if (add_whole(value, phrase_of(words), label)) break;
            for (std::size_t at = 0; at < words.size(); ++at) {
                const auto typed = telling_words_.find(words[at]);
                if (typed == telling_words_.end()) continue;
                add_part(value, phrase_of(shared_run(words, at, typed->second)), label);
            }
        }
    }
}

// A small model filters by whatever a hint names, so a needless one makes its answer wrong.
bool Hints::is_worth_telling(const Part& part) const {
    const auto has_it = [&](const auto& hint) {
        return hint.phrase.find(part.phrase) != std::string::npos;
    };
    const auto is_longer = [&](const Part& other) {
        return other.phrase != part.phrase && has_it(other);
    };
    return !column_words_.contains(singular(std::string(trim(part.phrase)))) &&
           std::ranges::none_of(wholes_, has_it) && std::ranges::none_of(parts_, is_longer);
}

std::string Hints::sentence_for(const Part& part) const {
    const std::string words(trim(part.phrase));
    // Shown one value of several, a small model looks for that one alone.
    const bool needs_spelling =
        !part.is_in_several || lower(part.first_value).find(words) == std::string::npos;
    return fmt::format("\"{}\" is part of {} of {}{}", words,
                       part.is_in_several ? "several values" : "a value", part.column,
                       may_quote_ && needs_spelling ? ": " + in_quotes(part.first_value)
                                                    : ", in some letter case");
}

std::vector<std::string> Hints::sentences() const {
    std::vector<std::string> all(wholes_.size());
    std::ranges::transform(wholes_, all.begin(), &Whole::sentence);
    for (const Part& part : parts_) {
        if (all.size() < kMaxHints && is_worth_telling(part)) all.push_back(sentence_for(part));
    }
    return all;
}

}  // namespace bancada::privacy

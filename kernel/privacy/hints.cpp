#include "kernel/privacy/hints.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "kernel/privacy/context.hpp"
#include "kernel/privacy/vocabulary.hpp"

namespace bancada::privacy {
namespace {

constexpr std::size_t kMaxHints = 8, kShortestWord = 4;

std::string phrase_of(const std::vector<std::string>& words) {
    return fmt::format(" {} ", fmt::join(words, " "));
}

}  // namespace

Hints::Hints(std::string request, bool may_quote)
    : request_(std::move(request)), phrase_(phrase_of(words_in(request_))), may_quote_(may_quote) {
    for (auto& word : words_in(request_)) {
        if (word.size() < kShortestWord || Vocabulary::is_common(word)) continue;
        // A request for "poets" is about the rows that say "Poet".
        if (word.size() > kShortestWord && word.ends_with('s'))
            telling_words_.insert(word.substr(0, word.size() - 1));
        telling_words_.insert(std::move(word));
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

void Hints::look_in(const std::vector<std::vector<std::string>>& values,
                    const std::string& column) {
    std::set<std::string> seen;
    for (const auto& spellings : values) {
        for (const std::string& spelling : spellings) {
            const std::string& value = spellings[0];
            const auto words = words_in(spelling);
            if (wholes_.size() == kMaxHints) return;
            if (add_whole(value, phrase_of(words), column)) break;
            for (const auto& word : words) {
                if (!telling_words_.contains(word) || !seen.insert(word).second) continue;
                parts_.push_back(
                    {" " + word + " ",
                     fmt::format("\"{}\" is part of a value of {}{}", word, column,
                                 may_quote_ ? ": " + in_quotes(value) : ", in some letter case")});
            }
        }
    }
}

std::vector<std::string> Hints::sentences() const {
    std::vector<std::string> all(wholes_.size());
    std::ranges::transform(wholes_, all.begin(), &Hint::sentence);
    for (const Hint& part : parts_) {
        const auto has_it = [&](const Hint& whole) {
            return whole.phrase.find(part.phrase) != std::string::npos;
        };
        if (all.size() < kMaxHints && std::ranges::none_of(wholes_, has_it))
            all.push_back(part.sentence);
    }
    return all;
}

}  // namespace bancada::privacy

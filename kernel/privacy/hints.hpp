#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace bancada::privacy {

/// Where the user's own words stand in the data, which tells a model no word that was not typed.
class Hints {
public:
    /// With `may_quote`, a value is given as the data spells it.
    Hints(std::string request, bool may_quote);

    /// Each of `values` is a list of its spellings, the real one first. `label` is how the model
    /// knows the column.
    void look_in(const std::vector<std::vector<std::string>>& values, const std::string& name,
                 const std::string& label);
    /// Whole values first, then phrases that are only part of one.
    std::vector<std::string> sentences() const;

private:
    using Words = std::span<const std::string>;
    struct Whole {
        std::string phrase, sentence;
    };
    struct Part {
        std::string phrase, column, first_value;
        bool is_in_several = false;
    };

    bool add_whole(const std::string& value, const std::string& phrase, const std::string& column);
    void add_part(const std::string& value, const std::string& phrase, const std::string& column);
    /// The longest run of `words` around the one `at` that the request has around `typed_at`.
    Words shared_run(Words words, std::size_t at, std::size_t typed_at) const;
    bool is_worth_telling(const Part& part) const;
    std::string sentence_for(const Part& part) const;

    std::string request_;
    std::vector<std::string> typed_;
    std::string phrase_;
    bool may_quote_;
    std::map<std::string, std::size_t> telling_words_;  // with each one's place in `typed_`
    std::set<std::string> column_words_;
    std::vector<Whole> wholes_;
    std::vector<Part> parts_;
};

}  // namespace bancada::privacy

#include "kernel/model/scrub.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "kernel/settings/settings.hpp"

namespace bancada::model {
namespace {

/// Runs of word bytes and runs of other bytes, in order.
std::vector<std::string_view> runs_of(std::string_view text) {
    std::vector<std::string_view> runs;
    while (!text.empty()) {
        const bool word = is_word_byte(text[0]);
        const auto end =
            std::ranges::find_if(text, [&](char c) { return is_word_byte(c) != word; });
        runs.push_back(text.substr(0, end - text.begin()));
        text.remove_prefix(runs.back().size());
    }
    return runs;
}

}  // namespace

std::string scrub(std::string_view error, const Conversation& already_sent) {
    std::set<std::string> seen, ordinary;
    for (const auto& message : already_sent) {
        for (const auto run : runs_of(message.content)) seen.emplace(run);
    }
    const std::string vocabulary = read_file(share_folder() / "prompts/error-words.txt");
    for (const auto run : runs_of(vocabulary)) ordinary.insert(lower(run));

    std::string scrubbed;
    for (const auto run : runs_of(error)) {
        const bool keep = !is_word_byte(run[0]) || seen.contains(std::string(run)) ||
                          ordinary.contains(lower(run));
        scrubbed += keep ? run : "…";
    }
    return scrubbed;
}

}  // namespace bancada::model

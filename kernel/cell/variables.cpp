#include "kernel/cell/variables.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <ranges>

namespace bancada::cell {
namespace {

using nlohmann::json;

constexpr std::size_t kPastStates = 20;
constexpr std::uintmax_t kPastBytes = 2 * GiB;

/// Names that no program could use, such as "(settings)", hold a runner's own state.
bool is_internal(const std::string& name) {
    return name.starts_with('(');
}

std::string blob_name(const std::string& name) {
    if (name.size() != 16 || name.find_first_not_of("0123456789abcdef") != std::string::npos) {
        throw Error("SandboxError", "The sandbox's list of variables is malformed.");
    }
    return name;
}

/// Only known fields of known types: a summary is used again in every later prompt.
json checked_summary(const json& summary) {
    json columns = json::array();
    for (const auto& column : summary.value("columns", json::array())) {
        if (columns.size() == 500) break;
        columns.push_back({{"name", shorten(column.value("name", ""), 200)},
                           {"type", shorten(column.value("type", ""), 50)},
                           {"examples", shorten(column.value("examples", ""), 200)}});
    }
    return {{"kind", shorten(summary.value("kind", ""), 200)},
            {"value", shorten(summary.value("value", ""), 200)},
            {"column_count", summary.value("column_count", 0U)},
            {"columns", std::move(columns)},
            {"same", summary.value("same", false)}};
}

std::string in_words(const json& summary) {
    const std::string value = summary.at("value"), kind = summary.at("kind");
    const std::size_t columns = summary.at("column_count");
    return (kind.empty() ? "a value" : kind) + (value.empty() ? "" : " " + value) +
           (columns == 0 ? "" : ", " + counted(columns, "column"));
}

/// The blobs in which a variable was first stored with the value that it has.
json revision_of(const Variables::Group& group, const std::string& name) {
    return group.summaries.at(name).value("revision", json(group.blobs));
}

bool holds_secret(const fs::path& blob, const output::Mask& mask) {
    if (!fs::is_regular_file(fs::symlink_status(blob))) return false;
    const Fd file = open_file(blob, O_RDONLY | O_NOFOLLOW);
    std::string window;
    for (std::string block; !(block = read_up_to(file.get(), MiB)).empty();) {
        window.erase(0, window.size() - std::min(window.size(), mask.longest_form()));
        window += block;
        if (mask.find_whole(window)) return true;
    }
    return false;
}

}  // namespace

Variables::Variables(fs::path folder, fs::path outbox)
    : folder_(std::move(folder)), outbox_(std::move(outbox)) {}

Variables::Update Variables::read_update(Language language, const json& report) {
    Update update{language, {}, report.value("forgotten", std::set<std::string>())};
    for (const auto& saved : report.value("saved", json::array())) {
        Group& group = update.saved.emplace_back(Group{language, {}, {}});
        for (const auto& blob : saved.at("blobs")) group.blobs.push_back(blob_name(blob));
        for (const auto& [name, summary] : saved.at("variables").items()) {
            group.summaries[name] = checked_summary(summary);
            update.forgotten.insert(name);
        }
    }
    return update;
}

std::vector<std::string> Variables::withhold_secrets(Update& update,
                                                     const output::Mask& mask) const {
    std::vector<std::string> withheld;
    std::erase_if(update.saved, [&](const Group& group) {
        const auto tainted = [&](const std::string& blob) {
            return holds_secret(outbox_ / blob, mask);
        };
        if (std::ranges::none_of(group.blobs, tainted)) return false;
        for (const auto& [name, summary] : group.summaries) withheld.push_back(name);
        return true;
    });
    return withheld;
}

Variables::State Variables::without(State state, Language language,
                                    const std::set<std::string>& names) {
    const auto is_named = [&](const auto& variable) { return names.contains(variable.first); };
    for (auto& group : state) {
        if (group->language != language || std::ranges::none_of(group->summaries, is_named))
            continue;
        Group smaller = *group;
        std::erase_if(smaller.summaries, is_named);
        group = std::make_shared<const Group>(std::move(smaller));
    }
    std::erase_if(state, [](const auto& group) { return group->summaries.empty(); });
    return state;
}

Variables::Change Variables::become(State next) {
    using ByName = std::map<std::pair<std::string, Language>, const Group*>;
    const auto by_name = [](const State& state) {
        ByName found;
        for (const auto& group : state) {
            for (const auto& [name, summary] : group->summaries) {
                // Showing a value sets `_`, which is no change worth undoing.
                if (!is_internal(name) && name != "_") found[{name, group->language}] = group.get();
            }
        }
        return found;
    };
    const ByName before = by_name(groups_), after = by_name(next);
    Change change;
    for (const auto& [side, other] : {std::pair{&before, &after}, {&after, &before}}) {
        for (const auto& [key, group] : *side) {
            if (other->contains(key) &&
                revision_of(*other->at(key), key.first) == revision_of(*group, key.first))
                continue;
            auto& words = change.names[key.first];
            (side == &before ? words.first : words.second) =
                in_words(group->summaries.at(key.first));
        }
    }
    if (!change.names.empty()) past_[change.state_before = ++states_] = std::move(groups_);
    groups_ = std::move(next);
    return change;
}

Variables::Change Variables::apply(const Update& update) {
    if (update.forgotten.empty()) return {};
    State next = without(groups_, update.language, update.forgotten);
    for (Group group : update.saved) {
        for (auto& [name, summary] : group.summaries) {
            for (const auto& old : groups_) {
                if (summary.at("same") == true && old->language == group.language &&
                    old->summaries.contains(name))
                    summary["revision"] = revision_of(*old, name);
            }
        }
        next.push_back(std::make_shared<const Group>(std::move(group)));
    }
    return become(std::move(next));
}

Variables::Change Variables::drop(const std::vector<std::string>& names) {
    State next = groups_;
    for (const auto language : {Language::Python, Language::JavaScript}) {
        next = without(std::move(next), language, {names.begin(), names.end()});
    }
    Change change = become(std::move(next));
    tidy();
    return change;
}

Variables::Change Variables::drop_all() {
    Change change = become({});
    tidy();
    return change;
}

std::optional<Variables::Change> Variables::restore(std::int64_t state) {
    if (!past_.contains(state)) return std::nullopt;
    Change change = become(past_.at(state));
    tidy();
    return change;
}

void Variables::forget_past() {
    past_.clear();
    tidy();
}

void Variables::empty_outbox(const std::set<std::string>& wanted) {
    chmod(outbox_.c_str(), 0700);
    for (const auto& name : list_folder(open_file(outbox_, O_DIRECTORY).get())) {
        // A stored blob is never replaced, or a failed cell could change a variable.
        if (wanted.contains(name) && !stored_.contains(name) &&
            fs::is_regular_file(fs::symlink_status(outbox_ / name))) {
            fs::rename(outbox_ / name, folder_ / name);
            stored_[name] = fs::file_size(folder_ / name);
        } else {
            remove_tree(outbox_ / name);
        }
    }
}

void Variables::tidy() {
    std::set<std::string> needed;
    for (const auto& group : groups_) needed.insert(group->blobs.begin(), group->blobs.end());
    empty_outbox(needed);
    // Newest first, for as long as what only the past needs fits.
    const auto room = std::min<std::uintmax_t>(kPastBytes, fs::space(folder_).available / 4);
    std::uintmax_t bytes = 0;
    std::size_t kept = 0;
    for (const auto& [number, state] : std::views::reverse(past_)) {
        std::set<std::string> more;
        for (const auto& group : state) {
            for (const auto& blob : group->blobs) {
                if (!needed.contains(blob) && stored_.contains(blob) && more.insert(blob).second)
                    bytes += stored_[blob];
            }
        }
        if (bytes > room || kept == kPastStates) break;
        needed.merge(more);
        ++kept;
    }
    while (past_.size() > kept) past_.erase(past_.begin());
    std::erase_if(stored_, [&](const auto& blob) {
        if (!needed.contains(blob.first)) remove_tree(folder_ / blob.first);
        return !needed.contains(blob.first);
    });
}

json Variables::for_job(Language language) const {
    json groups = json::array();
    for (const auto& group : groups_) {
        if (group->language != language) continue;
        json names = json::array();
        for (const auto& [name, summary] : group->summaries) names.push_back(name);
        groups.push_back({{"blobs", group->blobs}, {"names", std::move(names)}});
    }
    return groups;
}

std::vector<json> Variables::summaries() const {
    std::vector<json> all;
    for (const auto& group : std::views::reverse(groups_)) {
        for (const auto& [name, summary] : group->summaries) {
            if (is_internal(name)) continue;
            all.push_back(summary);
            all.back().update({{"name", name}, {"language", tag_of(group->language)}});
        }
    }
    return all;
}

bool Variables::has(const std::string& name) const {
    return std::ranges::any_of(groups_,
                               [&](auto& group) { return group->summaries.contains(name); });
}

}  // namespace bancada::cell

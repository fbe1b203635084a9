#include "kernel/cell/variables.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <ranges>

namespace bancada::cell {
namespace {

using nlohmann::json;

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
            {"columns", std::move(columns)}};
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

void Variables::forget(Language language, const std::set<std::string>& names) {
    for (Group& group : groups_) {
        if (group.language != language) continue;
        std::erase_if(group.summaries,
                      [&](const auto& named) { return names.contains(named.first); });
    }
    std::erase_if(groups_, [](const Group& group) { return group.summaries.empty(); });
}

void Variables::apply(const Update& update) {
    forget(update.language, update.forgotten);
    groups_.insert(groups_.end(), update.saved.begin(), update.saved.end());
}

std::vector<std::string> Variables::drop(const std::vector<std::string>& names) {
    std::vector<std::string> unknown;
    std::ranges::copy_if(names, std::back_inserter(unknown),
                         [&](auto& name) { return !has(name); });
    if (!unknown.empty()) return unknown;
    for (const auto language : {Language::Python, Language::JavaScript}) {
        forget(language, {names.begin(), names.end()});
    }
    tidy();
    return {};
}

void Variables::drop_all() {
    groups_.clear();
    tidy();
}

void Variables::tidy() {
    chmod(outbox_.c_str(), 0700);
    std::set<std::string> needed;
    for (const Group& group : groups_) needed.insert(group.blobs.begin(), group.blobs.end());
    for (const auto& name : list_folder(open_file(outbox_, O_DIRECTORY).get())) {
        // A stored blob is never replaced, or a failed cell could change a variable.
        if (needed.contains(name) && !stored_.contains(name) &&
            fs::is_regular_file(fs::symlink_status(outbox_ / name))) {
            fs::rename(outbox_ / name, folder_ / name);
        } else {
            remove_tree(outbox_ / name);
        }
    }
    for (const auto& name : stored_) {
        if (!needed.contains(name)) remove_tree(folder_ / name);
    }
    stored_ = std::move(needed);
}

json Variables::for_job(Language language) const {
    json groups = json::array();
    for (const Group& group : groups_) {
        if (group.language != language) continue;
        json names = json::array();
        for (const auto& [name, summary] : group.summaries) names.push_back(name);
        groups.push_back({{"blobs", group.blobs}, {"names", std::move(names)}});
    }
    return groups;
}

std::vector<json> Variables::summaries() const {
    std::vector<json> all;
    for (const Group& group : std::views::reverse(groups_)) {
        for (const auto& [name, summary] : group.summaries) {
            if (is_internal(name)) continue;
            all.push_back(summary);
            all.back().update({{"name", name}, {"language", tag_of(group.language)}});
        }
    }
    return all;
}

bool Variables::has(const std::string& name) const {
    return std::ranges::any_of(groups_,
                               [&](auto& group) { return group.summaries.contains(name); });
}

}  // namespace bancada::cell

#include "kernel/cell/tables.hpp"

namespace bancada::cell {
namespace {

constexpr std::size_t kMaxNamed = 10, kMaxNewest = 4;

bool can_outline(const std::string& path) {
    const fs::path name = fs::path(lower(path)).filename();
    return name == "makefile" || name == "package.json" || name.extension() == ".py" ||
           name.extension() == ".js" || name.extension() == ".mjs" || name.extension() == ".cjs";
}

}  // namespace

bool Tables::is_table(const std::string& path) {
    static const std::set<std::string> extensions{
        ".csv",     ".tsv",    ".txt",     ".xlsx",  ".xlsm",   ".xls",
        ".xlsb",    ".ods",    ".json",    ".jsonl", ".ndjson", ".parquet",
        ".feather", ".sqlite", ".sqlite3", ".db",    ".gz",     ".zip"};
    return extensions.contains(fs::path(lower(path)).extension());
}

std::vector<nlohmann::json> Tables::describe(Bench& bench, const std::vector<std::string>& paths) {
    if (paths.empty()) return {};
    const workspace::Tree tree = bench.visible_files();
    std::erase_if(known_, [&](const auto& known) {
        return workspace::entry_at(tree, known.first) != known.second.entry;
    });
    std::vector<std::string> unknown;
    std::ranges::copy_if(paths, std::back_inserter(unknown),
                         [&](const auto& path) { return !known_.contains(path); });
    if (!unknown.empty()) {
        std::vector<std::string> sources;
        std::ranges::copy_if(unknown, std::back_inserter(sources), can_outline);
        nlohmann::json found;
        try {
            found = bench.inspect({{"type", "describe"}, {"paths", unknown}, {"sources", sources}});
        } catch (const Error& error) {
            // A file that crashes or stalls its reader must not block every later cell.
            const std::string_view cause = error.name();
            if (cause != "SandboxDied" && !cause.ends_with("Limit")) throw;
        }
        for (std::size_t i = 0; i < unknown.size(); ++i) {
            nlohmann::json summary = i < found.size() ? found.at(i) : nlohmann::json::object();
            summary["name"] = unknown[i];
            known_[unknown[i]] = {
                workspace::entry_at(tree, unknown[i]).value_or(workspace::Entry()),
                std::move(summary)};
        }
    }
    std::vector<nlohmann::json> summaries;
    summaries.reserve(paths.size());
    for (const auto& path : paths) summaries.push_back(known_.at(path).summary);
    return summaries;
}

std::vector<nlohmann::json> Tables::already_described() const {
    std::vector<nlohmann::json> summaries;
    summaries.reserve(known_.size());
    for (const auto& [path, known] : known_) summaries.push_back(known.summary);
    return summaries;
}

std::vector<nlohmann::json> Tables::relevant(Bench& bench, const Mentions& mentions) {
    const workspace::Tree tree = bench.visible_files();
    std::vector<std::string> named, others;
    for (const auto& [path, entry] : tree) {
        if (entry.kind != workspace::Kind::File) continue;
        if (can_outline(path)) {
            if (mentions.names_word(path)) named.push_back(path);
        } else if (is_table(path)) {
            (mentions.names(path) ? named : others).push_back(path);
        }
    }
    std::ranges::stable_sort(others, std::greater(),
                             [&](const auto& path) { return tree.at(path).modified_ns; });
    named.resize(std::min(named.size(), kMaxNamed));
    others.resize(std::min(others.size(), kMaxNewest));
    return describe(bench, named.empty() ? others : named);
}

}  // namespace bancada::cell

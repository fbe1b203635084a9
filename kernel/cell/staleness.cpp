#include "kernel/cell/staleness.hpp"

#include <fmt/format.h>

#include "base/bytes.hpp"

namespace bancada::cell {
namespace {

using nlohmann::json;

std::vector<std::string> names_in(const json& summary) {
    std::vector<std::string> names;
    for (const json& column : summary.value("columns", json::array()))
        names.push_back(column.at("name"));
    return names;
}

/// In quotes, or as an attribute that is not called.
bool names_column(const std::string& code, const std::string& column) {
    if (code.find('"' + column + '"') != std::string::npos ||
        code.find("'" + column + "'") != std::string::npos)
        return true;
    for (auto at = code.find("." + column); at != std::string::npos;
         at = code.find("." + column, at + 1)) {
        const char next = code.c_str()[at + 1 + column.size()];
        if (!column.empty() && !is_word_byte(next) && next != '(' && next != '"' && next != '\'')
            return true;
    }
    return false;
}

std::string missing_column(Session& session, const LockEntry& entry) {
    if (entry.columns.empty()) return "";
    const workspace::Tree files = session.bench.visible_files();
    std::vector<std::string> paths;
    for (const auto& [holder, columns] : entry.columns) {
        if (files.contains(holder) && Tables::is_table(holder)) paths.push_back(holder);
    }
    std::vector<json> holders = session.tables.describe(session.bench, paths);
    for (json& variable : session.bench.variable_summaries()) {
        // The cell may have renamed or dropped the column itself, when it last ran.
        const std::string name = variable.at("name");
        const bool assigns_it = entry.code.source.find(name + " =") != std::string::npos ||
                                entry.code.source.find("inplace") != std::string::npos;
        if (!assigns_it) holders.push_back(std::move(variable));
    }
    for (const json& holder : holders) {
        const auto used = entry.columns.find(holder.at("name"));
        const auto present = names_in(holder);
        if (used == entry.columns.end() || present.empty() ||
            present.size() < holder.value("column_count", 0U))
            continue;
        for (const auto& column : used->second) {
            if (std::ranges::count(present, column) > 0) continue;
            return fmt::format("{} has no column \"{}\" (it has {}).", used->first, column,
                               listed(present, 12));
        }
    }
    return "";
}

}  // namespace

UsedColumns columns_used(Session& session, const Code& code,
                         const std::vector<std::string>& variables) {
    std::vector<json> holders = session.tables.already_described();
    const Mentions mentions(code.source);
    std::erase_if(holders, [&](const json& table) { return !mentions.names(table.at("name")); });
    for (json& variable : session.bench.variable_summaries()) {
        if (std::ranges::count(variables, variable.value("name", "")) > 0)
            holders.push_back(std::move(variable));
    }
    UsedColumns used;
    for (const json& holder : holders) {
        for (const auto& column : names_in(holder)) {
            if (names_column(code.source, column)) used[holder.at("name")].push_back(column);
        }
    }
    return used;
}

std::string hash_of_attached(Session& session, const Cell& cell) {
    if (cell.attached.empty()) return "";
    workspace::Workspace& workspace = session.bench.workspace();
    Sha256 hash;
    for (const auto& name : cell.attached) {
        const auto entry = workspace::entry_at(workspace.tree(), fs::path(name).lexically_normal());
        if (entry) workspace.read(*entry, [&](std::string_view bytes) { hash.add(bytes); });
    }
    return hash.hex().substr(0, 12);
}

std::string why_stale(Session& session, const Cell& cell, const LockEntry& entry) {
    // What a model read in a picture is written into its code.
    if (entry.attached.empty() || entry.attached == hash_of_attached(session, cell))
        return missing_column(session, entry);
    return listed(cell.attached) + " is not what the model was sent.";
}

}  // namespace bancada::cell

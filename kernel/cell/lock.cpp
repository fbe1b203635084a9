#include "kernel/cell/lock.hpp"

#include <fmt/format.h>

#include <toml++/toml.h>
#include <algorithm>
#include <sstream>

namespace bancada::cell {
namespace {

constexpr std::int64_t kFormatVersion = 1;

template <typename Node>
std::string one_line(const Node& node) {
    std::ostringstream out;
    out << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
    return out.str();
}

/// On lines of its own, so that a diff shows it as typed. It gains a final newline.
std::string block(const std::string& text) {
    const bool literal =
        text.find("'''") == std::string::npos && std::ranges::none_of(text, [](unsigned char c) {
            return (c < ' ' && c != '\n' && c != '\t') || c == 0x7F;
        });
    return literal ? "'''\n" + text + "\n'''" : one_line(toml::value(text + "\n"));
}

std::string unblock(std::string text) {
    if (text.ends_with('\n')) text.pop_back();
    return text;
}

[[noreturn]] void unreadable(const fs::path& file, const toml::source_region& where,
                             std::string_view problem) {
    throw Error("LockError",
                fmt::format("{}, line {}: {}. Correct it (after a git merge, remove the conflict "
                            "markers), or delete the file to have the code written anew.",
                            file.string(), where.begin.line, problem));
}

LockEntry read_entry(toml::node& node, const fs::path& file) {
    const toml::node_view row(node);
    const auto language = language_named(row["language"].value_or(std::string()));
    if (!language || !row["text"].is_string() || !row["code"].is_string()) {
        unreadable(file, node.source(),
                   "a cell needs text, code, and a language that bancada runs");
    }
    LockEntry entry{unblock(row["text"].value_or(std::string())),
                    {*language, unblock(row["code"].value_or(std::string()))},
                    row["written_by"].value_or(kPinned),
                    {row["notebook"].value_or(std::string()), row["id"].value_or(std::string()),
                     row["after"].value_or(std::string()), row["thread"].value_or(std::string())}};
    if (auto* needs = row["needs"].as_array()) {
        for (auto& name : *needs) entry.needs.emplace_back(name.value_or(std::string()));
    }
    return entry;
}

}  // namespace

std::string format_lock(const std::vector<LockEntry>& entries) {
    std::string out = fmt::format(
        "# The code that each prose cell became. Commit this file with the notebooks.\n"
        "version = {}\n",
        kFormatVersion);
    const auto field = [&](const char* name, const std::string& value) {
        if (!value.empty()) out += fmt::format("{} = {}\n", name, one_line(toml::value(value)));
    };
    for (const auto& entry : entries) {
        out += "\n[[cell]]\ntext = " + block(entry.text) + "\n";
        field("written_by", entry.written_by);
        field("language", tag_of(entry.code.language));
        field("notebook", entry.place.notebook);
        field("id", entry.place.id);
        field("after", entry.place.after);
        field("thread", entry.place.thread);
        toml::array needs;
        for (const auto& name : entry.needs) needs.push_back(name);
        if (!needs.empty()) out += "needs = " + one_line(needs) + "\n";
        out += "code = " + block(entry.code.source) + "\n";
    }
    return out;
}

std::vector<LockEntry> parse_lock(std::string_view text, const fs::path& file) {
    toml::table table;
    try {
        table = toml::parse(text);
    } catch (const toml::parse_error& error) {
        unreadable(file, error.source(), error.description());
    }
    if (table["version"].value_or(kFormatVersion) > kFormatVersion) {
        throw Error("LockError", file.string() + " is from a newer bancada. Upgrade to use it.");
    }
    std::vector<LockEntry> entries;
    if (auto* cells = table["cell"].as_array()) {
        for (auto& node : *cells) entries.push_back(read_entry(node, file));
    }
    return entries;
}

void Lock::reload() {
    std::string content = fs::exists(file_) ? read_file(file_) : "";
    if (content == content_) return;
    entries_ = parse_lock(content, file_);
    content_ = std::move(content);
}

std::vector<LockEntry> Lock::find(const std::string& text) {
    reload();
    std::vector<LockEntry> found;
    std::ranges::copy_if(entries_, std::back_inserter(found),
                         [&](const LockEntry& entry) { return entry.text == text; });
    return found;
}

void Lock::put(const LockEntry& entry) {
    const Fd held = lock_path(file_.parent_path());
    reload();
    auto entries = entries_;
    const auto same = std::ranges::find_if(entries, [&](const LockEntry& other) {
        return other.text == entry.text && other.place == entry.place;
    });
    (same == entries.end() ? entries.emplace_back() : *same) = entry;
    // Sorted, so that two people's additions land in different parts of the file.
    std::ranges::stable_sort(entries, {}, &LockEntry::text);
    std::string content = format_lock(entries);
    entries_ = parse_lock(content, file_);  // text that is not UTF-8 must not spoil the file
    content_ = std::move(content);
    replace_file(file_, content_);
}

}  // namespace bancada::cell

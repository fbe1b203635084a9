#pragma once

#include <vector>

#include "base/files.hpp"
#include "kernel/packages/specs.hpp"
#include "kernel/settings/language.hpp"

namespace bancada::cell {

/// Where a cell stands, as far as can be known: nbconvert names neither notebook nor cell.
struct Place {
    std::string notebook{};
    std::string id{};
    std::string after{};   ///< A hash of the cell that ran before it.
    std::string thread{};  ///< A hash of the first prose cell of its line of work.

    bool operator==(const Place&) const = default;
};

inline const std::string kPinned = "pinned";

/// Column names, by the file or variable that has them.
using UsedColumns = std::map<std::string, std::vector<std::string>>;

struct LockEntry {
    std::string text;
    Code code;
    std::string written_by;  ///< A model's name, or `kPinned`.
    Place place{};
    std::vector<std::string> needs{};  ///< Variables of earlier cells that the code used.
    UsedColumns columns{};
    bool saw_values = false;  ///< The model was shown some, and so may have quoted them.
    std::string attached{};   ///< A hash of the files that it was sent.
};

struct LockContent {
    std::vector<LockEntry> entries;
    std::map<packages::Manager, packages::Pins> packages{};
};

bool is_same_cell(const LockEntry& one, const LockEntry& other);
std::string format_lock(const LockContent& content);
/// Takes both sides of a git conflict, unless they disagree on one cell or package.
LockContent parse_lock(std::string_view text, const fs::path& file);

}  // namespace bancada::cell

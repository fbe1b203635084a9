#pragma once

#include <set>
#include <variant>
#include <vector>

#include "kernel/settings/language.hpp"

namespace bancada::cell {

/// Prose or literal code.
struct Cell {
    std::string text;    ///< As typed, with its magic line; what the lock records.
    std::string body{};  ///< The words or the code.
    bool literal = false;
    std::optional<Language> language{};  ///< Always set for literal code.
    std::string model{};
    bool keep = false;
    bool clean = false;
    std::vector<std::string> attached{};
    std::vector<std::string> secrets{};  ///< Granted to it.
};

struct MagicCall {
    std::string name;  ///< With its %.
    std::vector<std::string> arguments{};
    std::set<std::string> flags{};
    std::string body{};  ///< The rest of the cell, for a magic that takes it.
};

using Step = std::variant<MagicCall, Cell>;

/// A cell is any number of line magics, then at most one piece of prose or code. Throws, before
/// anything has run, on a magic or an option that does not exist.
std::vector<Step> parse(std::string_view text);

/// Splits at spaces, except inside quotes or after a backslash.
std::vector<std::string> split_arguments(std::string_view line);

}  // namespace bancada::cell

#pragma once

#include <span>

#include "kernel/cell/parse.hpp"
#include "kernel/output/frontend.hpp"

namespace bancada::cell {

struct Call;
using Outcome = std::optional<output::Failure>;

/// A row of the one table from which parsing, help and completion come.
struct Magic {
    std::string_view name;
    std::string_view arguments;  ///< Options are accepted if they stand here in brackets.
    std::string_view help;
    std::string_view example;
    Outcome (*run)(const Call&, const MagicCall&) = nullptr;  ///< None for a cell magic.
    std::size_t least = 0, most = 0;                          ///< How many arguments.
    bool takes_body = false;
    bool reads_own_options = false;  ///< They are given to it among its arguments.
};

std::span<const Magic> magics();
const Magic* find_magic(std::string_view name);
/// Throws an error that suggests the nearest name.
const Magic& require_magic(std::string_view name);
/// Those that it takes, such as "--force".
std::vector<std::string> options_of(const Magic& magic);
std::string usage_of(const Magic& magic);
std::string help_on(const Magic& magic);

}  // namespace bancada::cell

#pragma once

#include <string>

#include "kernel/cell/bench.hpp"

namespace bancada::cell {

/// "There is no X. Did you mean Y?", for the first file name in `text` that is nearly one in the
/// workspace or beside the notebook. Empty if there is none.
std::string suggest_file(std::string_view text, const Bench& bench, const fs::path& folder);

}  // namespace bancada::cell

#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"

namespace bancada {

/// A program that is installed with bancada, else one on the PATH; throws if there is neither.
fs::path companion_program(const std::string& name);

/// Creates the conda environment that the YAML file `spec` describes.
void create_environment(const fs::path& spec, const fs::path& prefix,
                        const std::vector<std::string>& options, const Interrupt& interrupt);

}  // namespace bancada

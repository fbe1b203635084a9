#pragma once

#include <string>

#include "base/files.hpp"

namespace bancada::workspace {

/// The user's key; throws if the file is missing or is not a key.
std::string read_key(const fs::path& file);
/// The same, but makes a key if there is no file. Never replaces one.
std::string read_or_create_key(const fs::path& file);

}  // namespace bancada::workspace

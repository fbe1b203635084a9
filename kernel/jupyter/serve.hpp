#pragma once

#include <string>

namespace bancada::jupyter {

/// Runs the kernel until a shutdown request, a signal or its parent's death. Call it before any
/// thread exists.
[[noreturn]] void serve(const std::string& connection_file);

}  // namespace bancada::jupyter

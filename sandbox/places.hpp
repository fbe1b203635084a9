#pragma once

#include <map>

#include "base/fd.hpp"

namespace bancada::sandbox {

/// Numbered places for waiting sandboxes, which all kernels on a machine share. Each is the name of
/// an abstract socket that nothing listens on, so it is free again however its holder ends.
class Places {
public:
    /// Holds up to `count` of the first `among`, preferring the last. Returns how many it holds.
    std::size_t hold(std::size_t count, std::size_t among);

private:
    std::map<std::size_t, Fd> held_;
};

}  // namespace bancada::sandbox

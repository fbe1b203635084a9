#pragma once

#include <string>

#include "base/interrupt.hpp"

namespace bancada::sandbox {

/// A line, first come first served, that all kernels on a machine share.
struct Queue {
    /// Starting a sandbox is all CPU, and many at once take longer than one after another.
    static Queue for_starting();

    /// Waits for a turn, which lasts as long as what it returns.
    Fd await_turn(const Interrupt& interrupt) const;

    std::string name;
    std::size_t at_once;
    /// A kernel may be suspended in the line. Those who have not moved for this long go ahead.
    std::chrono::milliseconds patience;
};

}  // namespace bancada::sandbox

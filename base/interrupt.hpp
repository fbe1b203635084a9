#pragma once

#include <atomic>
#include <chrono>

#include "base/error.hpp"
#include "base/fd.hpp"

namespace bancada {

class Interrupted : public Error {
public:
    Interrupted() : Error("KeyboardInterrupt", "Interrupted.") {}
};

/// A request to stop that any thread can make and that `poll` can wait for.
class Interrupt {
public:
    Interrupt();

    void request();
    void clear();
    bool requested() const { return requested_; }
    void throw_if_requested() const;
    /// Sleeps, or throws `Interrupted` as soon as a stop is requested.
    void sleep(std::chrono::milliseconds duration) const;
    /// Readable while a stop is requested.
    int fd() const { return event_.get(); }

private:
    Fd event_;
    std::atomic<bool> requested_ = false;
};

}  // namespace bancada

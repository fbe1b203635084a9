#pragma once

#include <functional>

#include "sandbox/container.hpp"

namespace bancada::sandbox {

/// What a job may use.
struct Policy {
    std::chrono::seconds time{600};
    std::size_t printed_bytes = 256 * MiB;
};

/// Where a job's output goes while it runs. All of it is untrusted.
struct Listener {
    std::function<void(Stream, std::string_view)> text = [](Stream, std::string_view) {};
    /// Returns the answer, which the guest waits for; this keeps frames and text in order.
    std::function<nlohmann::json(const nlohmann::json&)> frame = [](const nlohmann::json&) {
        return nlohmann::json();
    };
    /// Called twenty times a second.
    std::function<void()> tick = [] {};
};

/// Runs one job and returns the guest's final frame. Throws if the job is interrupted, passes a
/// limit or dies. However it ends, the container has been told to die.
nlohmann::json run_job(Container& container, const nlohmann::json& job, const Policy& policy,
                       const Listener& listener, const Interrupt& interrupt);

}  // namespace bancada::sandbox

#pragma once

#include <functional>

#include "sandbox/container.hpp"
#include "sandbox/proxy.hpp"
#include "sandbox/usage.hpp"

namespace bancada::sandbox {

/// What a job may use. docs/reference.md gives the setting for each.
struct Limits {
    std::chrono::seconds time{600};
    std::uint64_t printed_bytes = 269'000'000;
    std::uint64_t memory_bytes = most_of_the_memory();
    std::uint64_t processes = 1000;  ///< Threads count too.
    std::uint64_t network_bytes = 20'000'000'000;

    static std::uint64_t most_of_the_memory();
};

struct Policy {
    Limits limits{};
    std::vector<Room> rooms{};
    std::vector<Grant> grants{};
    std::string certificates{};  ///< PEM, trusted beside the image's own.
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
    /// Called once, however the job ends.
    std::function<void(Traffic)> traffic = [](auto&&) {};
};

/// Runs one job and returns the guest's final frame. Throws if the job is interrupted, passes a
/// limit or dies. However it ends, the container has been told to die.
nlohmann::json run_job(Container& container, nlohmann::json job, const Policy& policy,
                       const Listener& listener, const Interrupt& interrupt);

}  // namespace bancada::sandbox

#pragma once

#include <chrono>

#include "kernel/model/chat.hpp"
#include "kernel/output/frontend.hpp"
#include "kernel/output/mask.hpp"
#include "sandbox/proxy.hpp"

namespace bancada::cell {

/// What a cell did and cost.
struct Receipt {
    std::string language{};
    std::string model{};       ///< Empty if none was called.
    std::string written_by{};  ///< Set on a replay.
    int attempts = 0;
    model::Usage usage{0, 0, 0.0};
    bool failed = false;
    std::map<std::string, sandbox::Traffic::Bytes> hosts{};
    std::set<std::string> blocked{};
    std::vector<std::string> imported{}, changed{}, removed{}, discarded{};
    std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();

    /// Code chooses the names, so they are masked.
    void add(const sandbox::Traffic& more, const output::Mask& mask);
    /// One line, with the same data in its metadata under `bancada`.
    output::Display display() const;
};

}  // namespace bancada::cell

#pragma once

#include <cstdint>
#include <string>

namespace bancada::workspace {

/// What a workspace may hold. Each check throws an error that says how to get under the bound.
struct Quota {
    std::uint64_t bytes = 20'000'000'000;
    std::size_t files = 200'000;

    void check(std::uint64_t used_bytes, std::size_t used_files) const;
    static void check_path(const std::string& path);
};

}  // namespace bancada::workspace

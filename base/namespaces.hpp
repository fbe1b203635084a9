#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"

namespace bancada {

/// A child's own view of the file system, in which some paths are read-only.
class PrivateMounts {
public:
    /// With no paths, the child shares its parent's view.
    explicit PrivateMounts(const std::vector<fs::path>& read_only);

    int clone_flags() const;
    /// For the child, on its parent's memory: it only makes system calls. Sets `errno` if it fails.
    bool enter() const;

private:
    const std::vector<fs::path>& read_only_;
    bool needs_user_namespace_;
    std::string user_map_, group_map_;
};

}  // namespace bancada

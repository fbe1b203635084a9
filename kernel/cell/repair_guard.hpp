#pragma once

#include "kernel/settings/language.hpp"
#include "workspace/workspace.hpp"

namespace bancada::cell {

/// A repair may not make a test or a build pass by editing what the first attempt left alone.
class RepairGuard {
public:
    explicit RepairGuard(const workspace::Workspace& workspace) : workspace_(workspace) {}

    /// Takes the paths that a failed attempt changed.
    void repair_follows(std::vector<std::string> changed);
    /// Throws if `code` may not change that path.
    void check(const Code& code, const std::string& path) const;

private:
    const workspace::Workspace& workspace_;
    std::optional<std::vector<std::string>> changed_at_first_;
};

}  // namespace bancada::cell

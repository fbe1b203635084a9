#pragma once

#include "tests/support/support.hpp"
#include "workspace/workspace.hpp"

namespace bancada::workspace {

/// One kernel's view of the store in `home`.
struct OpenWorkspace {
    explicit OpenWorkspace(const Scratch& home, Quota quota = {})
        : keys({home / "key"}, interrupt),
          files(home / "store", checkout.path(), keys, quota, interrupt) {
        files.check_out();
    }

    fs::path operator/(const std::string& name) const { return checkout / name; }
    Committed commit() { return files.commit("test"); }

    /// The files in the checkout, with their content.
    std::map<std::string, std::string> contents() const {
        std::map<std::string, std::string> found;
        for (const auto& entry : fs::recursive_directory_iterator(checkout.path())) {
            if (entry.is_symlink() || !entry.is_regular_file()) continue;
            found[entry.path().lexically_relative(checkout.path())] = read_file(entry.path());
        }
        return found;
    }

    Interrupt interrupt;
    Scratch checkout;
    KeySafe keys;
    Workspace files;
};

using Contents = std::map<std::string, std::string>;

}  // namespace bancada::workspace

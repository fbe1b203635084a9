#pragma once

#include "kernel/packages/chores.hpp"
#include "kernel/packages/specs.hpp"

namespace bancada::packages {

/// Where a manager gets packages, by the user's own settings for it.
struct Index {
    nlohmann::json sources = nlohmann::json::array();  ///< For the installer; no password is in it.
    std::vector<sandbox::Grant> grants{};
    std::string certificate_file{};
};

/// `more_hosts` are those that the index redirects to.
Index find_index(Manager manager, const Chores& chores,
                 const std::vector<sandbox::Grant>& more_hosts);

}  // namespace bancada::packages

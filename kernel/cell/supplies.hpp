#pragma once

#include "kernel/cell/commentary.hpp"
#include "kernel/cell/session.hpp"

namespace bancada::cell {

/// Gets a cell the packages that it needs, and shows the progress of that.
class Supplies {
public:
    Supplies(const Call& call, Commentary& commentary)
        : call_(call), session_(call.session), commentary_(commentary) {}

    /// The layers for a job, by manager, once they hold what the lock records.
    LayerNames from_lock();
    /// The same, but a project's manifests take the place of the lock for their manager.
    LayerNames from_manifests(const Mentions& mentions);
    /// Installs or removes, records the versions in the lock, and says what changed.
    void carry_out(const packages::Order& order);
    /// Carries out an order that did not come from the user, if they or their settings say yes.
    bool offer(const packages::Order& order);

    /// The manifests of the project that the text names, or of the only one in the workspace.
    std::vector<std::string> find_manifests(const Mentions& mentions) const;
    std::vector<packages::Order> read_manifests(const std::vector<std::string>& paths);

private:
    bool agreed(const packages::Order& order, const std::string& reason) const;
    bool is_users_own(const std::string& path) const;
    packages::Progress progress();

    const Call& call_;
    Session& session_;
    Commentary& commentary_;
};

/// The line that a user would type for an order.
std::string magic_for(const packages::Order& order);

}  // namespace bancada::cell

#pragma once

#include "kernel/cell/session.hpp"
#include "kernel/cli/terminal.hpp"

namespace bancada::cli {

/// A session with an empty workspace, in no one's folder.
struct Scratch {
    explicit Scratch(Settings settings)
        : nowhere(settings.runtime),
          session(nowhere.make("notebook"), without_pool(std::move(settings)), stop_signal()) {}

    static Settings without_pool(Settings settings) {
        settings.pool.size = 0;
        return settings;
    }

    workspace::MemoryFolder nowhere;
    cell::Session session;
};

}  // namespace bancada::cli

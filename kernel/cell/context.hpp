#pragma once

#include "kernel/cell/session.hpp"

namespace bancada::cell {

/// All that there is to tell a model of a prose cell and of what its code would find.
model::Context describe_workspace(Session& session, const Cell& cell, const Mentions& mentions);

}  // namespace bancada::cell

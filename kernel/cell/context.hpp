#pragma once

#include "kernel/cell/session.hpp"

namespace bancada::cell {

/// All that there is to tell `model` about a prose cell and what its code would find.
model::Context describe_workspace(Session& session, const Cell& cell, const Mentions& mentions,
                                  const std::string& model);

}  // namespace bancada::cell

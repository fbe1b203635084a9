#pragma once

#include "kernel/cell/session.hpp"

namespace bancada::cell {

/// The way of a cell, from its text to its receipt. With `regenerate`, the lock is not consulted.
std::optional<output::Failure> run_cell(const Call& call, const Cell& cell, const Visit& visit,
                                        bool regenerate = false);

/// Throws instead if the entry holds a secret.
void put_in_lock(Session& session, const LockEntry& entry);

}  // namespace bancada::cell

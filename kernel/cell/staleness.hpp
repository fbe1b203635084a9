#pragma once

#include "kernel/cell/session.hpp"

/// Whether locked code still fits the data.
namespace bancada::cell {

/// The columns that the code names, by the file or variable that has them. Call it before the
/// cell is committed.
UsedColumns columns_used(Session& session, const Code& code,
                         const std::vector<std::string>& variables);
/// Empty if the cell attaches nothing.
std::string hash_of_attached(Session& session, const Cell& cell);
/// Says which of an entry's columns is gone, or that an attached file has changed. Empty if it
/// fits.
std::string why_stale(Session& session, const Cell& cell, const LockEntry& entry);

}  // namespace bancada::cell

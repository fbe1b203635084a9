#pragma once

#include "kernel/cell/session.hpp"

/// Whether locked code still fits the data.
namespace bancada::cell {

/// The columns that the code names, by the file or variable that has them. Call it before the
/// cell is committed.
UsedColumns columns_used(Session& session, const Code& code,
                         const std::vector<std::string>& variables);
/// Says which of an entry's columns is gone; empty if none is.
std::string missing_column(Session& session, const LockEntry& entry);

}  // namespace bancada::cell

#pragma once

#include "workspace/tree.hpp"

namespace bancada::workspace {

/// One step of a workspace's history.
struct Snapshot {
    std::int64_t time = 0;  ///< Seconds since 1970.
    std::string label{};    ///< The start of the cell that made it.
    Changes changes{};
    Origins origins{};
    std::uint64_t stored_bytes = 0;  ///< What its new chunks take.

    void apply_to(Tree& tree, Origins& all_origins) const;
};

/// Snapshots by number.
using Log = std::map<std::int64_t, Snapshot>;

/// CBOR, as docs/workspace.md lays it out.
std::string encode(const Snapshot& snapshot);
Snapshot decode_snapshot(std::string_view bytes);

}  // namespace bancada::workspace

#pragma once

#include <functional>

#include "kernel/cell/lock.hpp"

namespace bancada::cell {

/// What a front end says of a cell; any of it may be empty.
struct CellIdentity {
    std::string notebook{};
    std::string id{};
    bool id_lasts = true;  ///< VS Code's ids change when a notebook is opened again.
};

/// One run of a cell.
struct Visit {
    std::string text;
    Place place;
    std::string spot;  ///< Tells this cell from others with the same words, within this kernel.
    bool identified = false;
};

/// Follows the order in which cells run, to decide which lock entry is a cell's own.
class Trail {
public:
    Visit arrive(const std::string& text, const CellIdentity& identity);

    /// The entry to replay, of those with the cell's words. docs/lock.md gives the rules.
    std::optional<LockEntry> choose(const Visit& visit, const std::vector<LockEntry>& entries,
                                    bool names_a_file, bool frozen,
                                    const std::function<bool(const std::string&)>& has_variable);
    /// The place under which to record new code for the cell; its entry is then this cell's.
    Place claim(const Visit& visit);

private:
    struct Claim {
        std::string text, spot;
        Place place;
    };
    const Claim* claim_on(const LockEntry& entry) const;

    std::string last_hash_, last_id_, last_after_;
    std::string thread_;
    std::vector<Claim> claims_;
};

}  // namespace bancada::cell

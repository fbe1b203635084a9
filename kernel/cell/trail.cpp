#include "kernel/cell/trail.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "base/curl.hpp"

namespace bancada::cell {
namespace {

std::string short_hash(const std::string& text) {
    return sha256_hex(text).substr(0, 12);
}

/// What is not known on one side cannot differ.
bool may_be_same(const std::string& a, const std::string& b) {
    return a.empty() || b.empty() || a == b;
}

/// A lock may hold the name as VS Code's URI spells it.
bool may_be_same_notebook(const Place& here, const Place& locked) {
    return may_be_same(here.notebook, locked.notebook) ||
           here.notebook == percent_decoded(locked.notebook);
}

}  // namespace

Visit Trail::arrive(const std::string& text, const CellIdentity& identity) {
    const std::string hash = short_hash(text);
    const bool same_cell_again =
        identity.id == last_id_ && (hash == last_hash_ || !last_id_.empty());
    if (!same_cell_again) last_after_ = last_hash_;
    last_hash_ = hash;
    last_id_ = identity.id;
    const bool identified = !identity.id.empty();
    return {text,
            {identity.notebook, identity.id_lasts ? identity.id : "", last_after_, thread_},
            identified ? identity.id : last_after_,
            identified};
}

const Trail::Claim* Trail::claim_on(const LockEntry& entry) const {
    const auto claim = std::ranges::find_if(claims_, [&](const Claim& other) {
        return other.text == entry.text && other.place == entry.place;
    });
    return claim == claims_.end() ? nullptr : &*claim;
}

std::optional<LockEntry> Trail::choose(
    const Visit& visit, const std::vector<LockEntry>& entries, bool names_a_file, bool frozen,
    const std::function<bool(const std::string&)>& has_variable) {
    const Place& here = visit.place;
    // Lower is surer; 0 is no match.
    const auto rank = [&](const LockEntry& entry) {
        const Place& there = entry.place;
        const Claim* claim = claim_on(entry);
        const bool same_notebook = may_be_same_notebook(here, there);
        if (claim && claim->spot == visit.spot) return 1;
        if (!here.id.empty() && here.id == there.id && same_notebook) return 2;
        if (!claim && here.after == there.after) return same_notebook ? 3 : 4;
        if (!std::ranges::all_of(entry.needs, has_variable)) return 0;
        const bool same_work = same_notebook && may_be_same(here.thread, there.thread);
        if (!claim && same_work) return 5;
        const bool stands_alone = entry.needs.empty() && (names_a_file || there.after.empty());
        if (stands_alone && !(claim && visit.identified)) return 6;
        return frozen && (!claim || entries.size() == 1) && same_notebook ? 7 : 0;
    };
    const LockEntry* best = nullptr;
    for (const auto& entry : entries) {
        if (rank(entry) > 0 && (!best || rank(entry) < rank(*best))) best = &entry;
    }
    if (!best) return std::nullopt;
    if (!claim_on(*best)) claims_.push_back({visit.text, visit.spot, best->place});
    thread_ = best->place.thread;
    return *best;
}

Place Trail::claim(const Visit& visit) {
    Place place = visit.place;
    const auto own = std::ranges::find_if(claims_, [&](const Claim& claim) {
        return claim.text == visit.text && claim.spot == visit.spot;
    });
    if (own != claims_.end()) {
        // An entry that was only borrowed from another notebook stays that notebook's.
        if (may_be_same_notebook(place, own->place)) return own->place;
        claims_.erase(own);
    }
    if (place.thread.empty()) place.thread = short_hash(visit.text);
    thread_ = place.thread;
    claims_.push_back({visit.text, visit.spot, place});
    return place;
}

}  // namespace bancada::cell

#pragma once

#include "workspace/checkout.hpp"
#include "workspace/store.hpp"

namespace bancada::workspace {

struct Location {
    fs::path store;
    fs::path key_file;
    fs::path checkout;  ///< An empty folder in memory.
};

struct Committed {
    std::vector<std::string> changed;  ///< Files and links with new content.
    std::vector<std::string> written;  ///< Files written, even with the bytes that they had.
    std::vector<std::string> removed;
    std::vector<std::string> refused;
    std::map<std::string, std::string> clashes;
};

/// A notebook's files. Changes to the checkout last only if they are committed. The store and the
/// key are made by the first commit.
class Workspace {
public:
    Workspace(Location location, Quota quota, const Interrupt& interrupt);

    /// Makes the checkout the newest committed state.
    void refresh();
    /// Whether `commit` or `discard` could find anything. Safe while a sandbox runs.
    bool touched() { return checkout_.touched(); }
    /// If this throws, the checkout is rolled back.
    Committed commit(const std::string& label, const Origins& origins = {});
    /// Rolls the checkout back, and returns the paths that had been written or removed.
    std::vector<std::string> discard();

    const fs::path& folder() const { return checkout_.root(); }
    const Tree& tree() const;
    const Origins& origins() const;
    /// Committed content. It comes from the store, never from where a sandbox could write.
    void read(const std::string& path, const ByteSink& sink);
    std::string read(const std::string& path, std::size_t limit);

private:
    Store& open_store();
    Committed store_changes(const Scan& scan, const std::string& label, const Origins& origins);
    void align();

    Location location_;
    const Interrupt& interrupt_;
    Checkout checkout_;
    std::optional<Store> store_;
    std::optional<std::int64_t> aligned_version_;
};

}  // namespace bancada::workspace

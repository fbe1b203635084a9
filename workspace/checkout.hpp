#pragma once

#include <sys/stat.h>

#include <array>

#include "workspace/quota.hpp"
#include "workspace/tree.hpp"
#include "workspace/watcher.hpp"

namespace bancada::workspace {

/// How the folder differs from the tree that it was last aligned with.
struct Scan {
    Tree suspects;  ///< New or perhaps changed. Files have no chunks yet.
    std::vector<std::string> removed;
    std::vector<std::string> refused;  ///< What a workspace does not keep; deleted by the scan.
};

/// The plaintext copy that sandboxes mount. What they leave there is hostile: nothing here follows
/// a link or opens a special file. No sandbox may be running a job while it is scanned or aligned.
class Checkout {
public:
    using Reader = std::function<void(const Entry&, const ByteSink&)>;

    Checkout(fs::path root, Quota quota);

    const fs::path& root() const { return root_; }
    bool touched() { return watcher_.touched(); }
    /// Throws if the folder is past the quota.
    Scan scan();
    /// The last scan's suspect at `path` turned out to be `entry`, so `align` can leave it.
    void confirm(const std::string& path, const Entry& entry);
    /// Makes the folder equal to `tree`, given that nothing has changed since the last scan.
    void align(const Tree& tree, const Reader& read);
    /// Links, by name, that `align` puts at the top where the name is free, and `scan` leaves out.
    void set_links(std::map<std::string, std::string> links);
    /// As of the last `align`.
    std::uint64_t bytes() const { return bytes_; }
    /// Empties the folder.
    void clear();

private:
    using Stamp = std::array<std::int64_t, 4>;
    struct Held {
        std::optional<Entry> entry;  ///< None while the content is not known.
        Stamp stamp{};
        bool hard_linked = false;
    };
    struct Walk;

    static Stamp stamp_of(const struct stat& status);
    void scan_folder(int folder, const std::string& prefix, Walk& walk);
    bool is_our_link(const std::string& name) const;
    void remove_links();
    void write(const std::string& path, const Entry& entry, const Reader& read);

    fs::path root_;
    Quota quota_;
    Watcher watcher_;
    std::map<std::string, Held> held_;
    std::map<std::string, std::string> links_;
    std::uint64_t bytes_ = 0;
};

}  // namespace bancada::workspace

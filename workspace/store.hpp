#pragma once

#include "workspace/database.hpp"
#include "workspace/snapshot.hpp"

namespace bancada::workspace {

/// The workspace at rest: sealed chunks and a sealed log of snapshots, in one SQLite file.
class Store {
public:
    /// Makes an empty store, unless the file exists.
    static void create(const fs::path& file, const std::string& user_key,
                       const Interrupt& interrupt);
    Store(const fs::path& file, const std::string& user_key, const Interrupt& interrupt);

    /// Catches up with the log, which other kernels write too.
    void refresh();
    /// The number of the snapshot that `tree` shows.
    std::int64_t version() const { return version_; }
    const Tree& tree() const { return tree_; }
    const Origins& origins() const { return origins_; }
    void read(const Entry& entry, const ByteSink& sink);

    /// Holds the store for one snapshot, with `tree` up to date. Nothing stays unless it commits.
    class Writer {
    public:
        explicit Writer(Store& store);
        /// Stores an open file's content and returns its chunk ids.
        std::vector<std::string> add_content(int fd);
        void commit(Snapshot snapshot);

    private:
        Store& store_;
        Database::Transaction transaction_;
        std::uint64_t stored_bytes_ = 0;
    };

private:
    /// The log's first and last numbers. The first snapshot holds a whole tree.
    struct Head {
        std::int64_t first = 1, last = 0;
    };

    std::string open_record(const std::vector<std::string>& rows, const std::string& context);
    Head read_head();
    Snapshot read_snapshot(std::int64_t number);
    void write_snapshot(std::int64_t number, const Snapshot& snapshot);
    void catch_up();
    std::int64_t first_to_keep(const Head& head, std::uint64_t newest_bytes) const;
    void fold_history(const Head& head, std::int64_t new_first);

    Database database_;
    const Interrupt& interrupt_;
    std::string sealing_key_, naming_key_;
    std::int64_t version_ = 0;
    Tree tree_;
    Origins origins_;
    std::map<std::int64_t, std::uint64_t> stored_bytes_;  ///< By snapshot.
};

}  // namespace bancada::workspace

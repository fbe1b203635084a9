#pragma once

#include "kernel/cell/bench.hpp"
#include "kernel/cell/mentions.hpp"

namespace bancada::cell {

/// What the workspace's table files hold, worked out in a sandbox that runs no user code and kept
/// until a file changes.
class Tables {
public:
    /// By its extension.
    static bool is_table(const std::string& path);

    /// A summary for each path: `name`, `kind`, and, if it could be read, `columns` and `preview`.
    std::vector<nlohmann::json> describe(Bench& bench, const std::vector<std::string>& paths);
    /// Summaries of the tables and source files that the text names or, if none, of the newest
    /// tables.
    std::vector<nlohmann::json> relevant(Bench& bench, const Mentions& mentions);

    std::vector<nlohmann::json> already_described() const;

private:
    struct Known {
        workspace::Entry entry;
        nlohmann::json summary;
    };
    std::map<std::string, Known> known_;
};

}  // namespace bancada::cell

#pragma once

#include <map>
#include <set>
#include <string>

#include "base/files.hpp"

namespace bancada::workspace {

/// Hears from the host's kernel what is done in a folder, so that a cell that touches no file
/// costs no scan. Where inotify runs out, it always answers "maybe".
class Watcher {
public:
    explicit Watcher(fs::path root);

    /// `folder` is relative to the root; "" is the root itself.
    void watch(const std::string& folder);
    /// Whether anything was opened or changed since `forget`. Opening counts, because a write
    /// through a memory map makes no event.
    bool touched();
    bool opened_for_writing(const std::string& path) const;
    void forget();

private:
    fs::path root_;
    Fd events_;
    std::map<int, std::string> folders_;
    std::set<std::string> written_;
    bool touched_ = false;
    bool overflowed_ = false;
    bool blind_ = false;
};

}  // namespace bancada::workspace

#pragma once

#include <optional>

#include "base/files.hpp"

namespace bancada::workspace {

/// A private folder on a tmpfs, the only place where plaintext is written. It is locked while its
/// owner lives; making one removes those that killed kernels left behind.
class MemoryFolder {
public:
    /// Throws unless `parent` is on a tmpfs.
    explicit MemoryFolder(const fs::path& parent);

    /// Creates a folder inside.
    fs::path make(const std::string& name) const;

private:
    Fd lock_;
    std::optional<OwnedFolder> folder_;
    fs::path path_;
};

/// What to tell a user whose files do not fit in `folder`, which is inside a `MemoryFolder`.
std::string advice_on_room(const fs::path& folder);

}  // namespace bancada::workspace

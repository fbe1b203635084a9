#include "workspace/memory_folder.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/bytes.hpp"
#include "base/text.hpp"

namespace bancada::workspace {
namespace {

constexpr std::string_view kPrefix = "bancada-run-";

/// Holds a folder of ours that nobody else holds, and that is still there.
Fd try_lock(const fs::path& path) {
    Fd folder(open(path.c_str(), O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    struct stat status{};
    const bool held = folder && flock(folder.get(), LOCK_EX | LOCK_NB) == 0 &&
                      lstat(path.c_str(), &status) == 0 && status.st_uid == geteuid();
    return held ? std::move(folder) : Fd();
}

void sweep(const fs::path& parent) {
    for (const auto& name : list_folder(open_file(parent, O_DIRECTORY).get())) {
        if (!name.starts_with(kPrefix)) continue;
        if (const Fd abandoned = try_lock(parent / name)) remove_tree(parent / name);
    }
}

}  // namespace

MemoryFolder::MemoryFolder(const fs::path& parent) {
    struct statfs system{};
    if (statfs(parent.c_str(), &system) != 0 || system.f_type != TMPFS_MAGIC) {
        throw Error("WorkspaceError",
                    parent.string() +
                        " is not a tmpfs, and bancada opens a workspace only in "
                        "memory. Set BANCADA_RUNTIME_DIR to a folder on a tmpfs.");
    }
    sweep(parent);
    // Another kernel's sweep can take a new folder before it is locked.
    for (int tries = 0; !lock_; ++tries) {
        path_ = parent / (std::string(kPrefix) + random_hex(6));
        if (tries == 10) checked(-1, "lock " + path_.string());
        folder_.emplace(path_);
        lock_ = try_lock(path_);
    }
}

fs::path MemoryFolder::make(const std::string& name) const {
    fs::create_directory(path_ / name);
    return path_ / name;
}

std::string advice_on_room(const fs::path& folder) {
    const auto space = fs::space(folder);
    return "Open files and variables are kept only in memory, in the tmpfs at " +
           folder.parent_path().parent_path().string() + ", which holds " +
           human_size(space.capacity) +
           ". Make it larger (docker run --shm-size), set BANCADA_RUNTIME_DIR to a larger one, "
           "free "
           "some with %remove or %reset, or attach big data with %mount.";
}

}  // namespace bancada::workspace

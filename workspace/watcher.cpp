#include "workspace/watcher.hpp"

#include <sys/inotify.h>

#include <array>

namespace bancada::workspace {

Watcher::Watcher(fs::path root)
    : root_(std::move(root)), events_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {
    watch("");
}

void Watcher::watch(const std::string& folder) {
    constexpr std::uint32_t mask = IN_OPEN | IN_CLOSE_WRITE | IN_ATTRIB | IN_CREATE | IN_DELETE |
                                   IN_MOVE | IN_DONT_FOLLOW | IN_ONLYDIR;
    const int id = inotify_add_watch(events_.get(), (root_ / folder).c_str(), mask);
    if (id < 0) {
        blind_ = true;
    } else {
        folders_[id] = folder.empty() ? "" : folder + "/";
    }
}

bool Watcher::touched() {
    alignas(inotify_event) std::array<char, 16 * KiB> block;
    for (ssize_t count = 0; (count = read(events_.get(), block.data(), block.size())) > 0;) {
        for (const char* at = block.data(); at < block.data() + count;) {
            const auto& event = *reinterpret_cast<const inotify_event*>(at);
            at += sizeof event + event.len;
            if (event.mask == (IN_OPEN | IN_ISDIR)) continue;
            touched_ = true;
            if (event.mask & IN_Q_OVERFLOW) overflowed_ = true;
            if (event.mask & IN_IGNORED) folders_.erase(event.wd);
            if ((event.mask & IN_CLOSE_WRITE) && event.len > 0) {
                written_.insert(folders_[event.wd] + event.name);
            }
        }
    }
    return touched_ || blind_;
}

bool Watcher::opened_for_writing(const std::string& path) const {
    return overflowed_ || blind_ || written_.contains(path);
}

void Watcher::forget() {
    touched();
    written_.clear();
    touched_ = overflowed_ = false;
}

}  // namespace bancada::workspace

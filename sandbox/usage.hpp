#pragma once

#include "base/files.hpp"

/// What a running sandbox takes of the host, measured from outside it and without cgroups.
namespace bancada::sandbox {

/// The sentry's own memory, and the nameless files that it holds open. One of those is all of the
/// guest's memory, /tmp included.
std::uint64_t memory_of(pid_t sentry);

struct Amount {
    std::uint64_t bytes = 0, files = 0;

    bool exceeds(const Amount& limit) const { return bytes > limit.bytes || files > limit.files; }
};

/// A folder that a sandbox can write to, and how much it may hold.
struct Room {
    fs::path folder;
    Amount limit;
    Amount held;          ///< At the start.
    std::string setting;  ///< What raises the limit.
};

/// Walks a room only when its file system has grown by enough to matter.
class RoomMeter {
public:
    explicit RoomMeter(Room room);

    const Room& room() const { return room_; }
    /// What it holds, if it may have grown past the limit; else nothing.
    Amount measure();

private:
    Room room_;
    Amount at_most_, in_file_system_;
};

}  // namespace bancada::sandbox

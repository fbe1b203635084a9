#include "base/namespaces.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <array>

namespace bancada {
namespace {

// Linux 5.12 has mount_setattr; older C libraries have no names for it.
constexpr long kMountSetattr = 442, kRecursive = 0x8000;
constexpr std::array<std::uint64_t, 4> kSetReadOnly{1, 0, 0, 0};

bool write_to(const char* file, std::string_view text) {
    const Fd fd(open(file, O_WRONLY | O_CLOEXEC));
    return fd && write(fd.get(), text.data(), text.size()) >= 0;
}

bool make_read_only(const fs::path& path) {
    if (mount(path.c_str(), path.c_str(), nullptr, MS_BIND | MS_REC, nullptr) != 0) return false;
    if (syscall(kMountSetattr, AT_FDCWD, path.c_str(), kRecursive, kSetReadOnly.data(),
                sizeof kSetReadOnly) == 0)
        return true;
    // The older way covers no mount below the path, and must repeat the flags that it has.
    struct statvfs status{};
    return errno == ENOSYS && statvfs(path.c_str(), &status) == 0 &&
           mount(nullptr, path.c_str(), nullptr,
                 MS_BIND | MS_REMOUNT | MS_RDONLY |
                     (status.f_flag & (MS_NOSUID | MS_NODEV | MS_NOEXEC)),
                 nullptr) == 0;
}

}  // namespace

PrivateMounts::PrivateMounts(const std::vector<fs::path>& read_only)
    : read_only_(read_only),
      needs_user_namespace_(geteuid() != 0),
      user_map_("0 " + std::to_string(geteuid()) + " 1"),
      group_map_("0 " + std::to_string(getegid()) + " 1") {}

int PrivateMounts::clone_flags() const {
    return read_only_.empty() ? 0 : CLONE_NEWNS | (needs_user_namespace_ ? CLONE_NEWUSER : 0);
}

bool PrivateMounts::enter() const {
    if (read_only_.empty()) return true;
    if (needs_user_namespace_ &&
        !(write_to("/proc/self/setgroups", "deny") && write_to("/proc/self/uid_map", user_map_) &&
          write_to("/proc/self/gid_map", group_map_))) {
        return false;
    }
    return mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0 &&
           std::ranges::all_of(read_only_, make_read_only);
}

}  // namespace bancada

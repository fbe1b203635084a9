#pragma once

#include <sys/types.h>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/fd.hpp"
#include "base/interrupt.hpp"

namespace bancada {

namespace fs = std::filesystem;

inline constexpr std::size_t KiB = 1024, MiB = 1024 * KiB, GiB = 1024 * MiB;

/// `open(2)` with close-on-exec; throws on failure.
Fd open_file(const fs::path& path, int flags, mode_t mode = 0600);
/// Reads `limit` bytes, or fewer at the end of the file.
std::string read_up_to(int fd, std::size_t limit);
std::string read_file(const fs::path& path);
void write_all(int fd, std::string_view bytes);
/// Readers, and a crash, see the old content or the new, never a mix.
void replace_file(const fs::path& path, std::string_view bytes, mode_t mode = 0644);
/// The names in an open folder, sorted.
std::vector<std::string> list_folder(int folder);
/// By their names alone; `folder` itself counts.
bool is_within(const fs::path& path, const fs::path& folder);
/// Removes anything, however deep or unreadable, and follows no link.
void remove_tree(const fs::path& path);
/// Waits for an exclusive lock on a file or folder, held until the result is dropped.
Fd lock_path(const fs::path& path, const Interrupt* interrupt = nullptr);

/// A folder that is created with mode 0700 and removed with all it holds.
class OwnedFolder {
public:
    explicit OwnedFolder(fs::path path);
    OwnedFolder(const OwnedFolder&) = delete;
    OwnedFolder& operator=(const OwnedFolder&) = delete;
    ~OwnedFolder();

    const fs::path& path() const { return path_; }

private:
    fs::path path_;
};

}  // namespace bancada

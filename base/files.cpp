#include "base/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <iostream>
#include <memory>

#include "base/bytes.hpp"

namespace bancada {
namespace {

/// Folders deeper than this are moved up and removed later, to bound descriptors and stack.
constexpr int kRemovalDepth = 32;

Fd open_for_removal(int parent, const char* name) {
    checked(fchmodat(parent, name, 0700, 0), "open a folder");
    return Fd(checked(openat(parent, name, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), "open a folder"));
}

void empty_folder(int top, int folder, int depth) {
    for (const auto& name : list_folder(folder)) {
        if (unlinkat(folder, name.c_str(), 0) == 0 || errno == ENOENT) continue;
        if (errno != EISDIR) checked(-1, "remove " + name);
        const Fd child = open_for_removal(folder, name.c_str());
        if (depth == kRemovalDepth) {
            checked(renameat(folder, name.c_str(), top, random_hex(8).c_str()), "move " + name);
            continue;
        }
        empty_folder(top, child.get(), depth + 1);
        checked(unlinkat(folder, name.c_str(), AT_REMOVEDIR), "remove " + name);
    }
}

}  // namespace

Fd open_file(const fs::path& path, int flags, mode_t mode) {
    const std::string action = "open " + path.string();
    return Fd(checked(open(path.c_str(), flags | O_CLOEXEC, mode), action));
}

std::string read_up_to(int fd, std::size_t limit) {
    std::string bytes;
    while (bytes.size() < limit) {
        const std::size_t had = bytes.size();
        bytes.resize(std::min(limit, std::max(4 * KiB, 16 * had)));
        const auto count = checked(read(fd, bytes.data() + had, bytes.size() - had), "read");
        bytes.resize(had + static_cast<std::size_t>(count));
        if (count == 0) break;
    }
    return bytes;
}

std::string read_file(const fs::path& path) {
    return read_up_to(open_file(path, O_RDONLY).get(), std::string::npos);
}

void write_all(int fd, std::string_view bytes) {
    while (!bytes.empty()) {
        const auto count = checked(write(fd, bytes.data(), bytes.size()), "write");
        bytes.remove_prefix(static_cast<std::size_t>(count));
    }
}

void replace_file(const fs::path& path, std::string_view bytes, mode_t mode) {
    const fs::path draft = path.parent_path() / (".bancada-" + random_hex(8));
    try {
        const Fd file = open_file(draft, O_WRONLY | O_CREAT | O_EXCL, mode);
        write_all(file.get(), bytes);
        checked(fsync(file.get()), "write " + path.string());
        fs::rename(draft, path);
        fsync(open_file(path.parent_path(), O_DIRECTORY).get());
    } catch (...) {
        unlink(draft.c_str());
        throw;
    }
}

std::vector<std::string> list_folder(int folder) {
    const int copy = checked(openat(folder, ".", O_DIRECTORY | O_CLOEXEC), "list a folder");
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(copy), closedir);
    std::vector<std::string> names;
    while (const dirent* entry = readdir(listing.get())) {
        const std::string_view name = entry->d_name;
        if (name != "." && name != "..") names.emplace_back(name);
    }
    std::ranges::sort(names);
    return names;
}

bool is_within(const fs::path& path, const fs::path& folder) {
    const fs::path relative = path.lexically_relative(folder);
    return !relative.empty() && *relative.begin() != "..";
}

void remove_tree(const fs::path& path) {
    if (unlink(path.c_str()) == 0 || errno == ENOENT || errno == ENOTDIR) return;
    const Fd top = open_for_removal(AT_FDCWD, path.c_str());
    while (!list_folder(top.get()).empty()) empty_folder(top.get(), top.get(), 0);
    checked(rmdir(path.c_str()), "remove " + path.string());
}

Fd lock_path(const fs::path& path, const Interrupt* interrupt) {
    Fd file = open_file(path, fs::is_directory(path) ? O_RDONLY : O_RDWR | O_CREAT);
    while (flock(file.get(), LOCK_EX | (interrupt ? LOCK_NB : 0)) != 0) {
        if (errno != EWOULDBLOCK || !interrupt) checked(-1, "lock " + path.string());
        interrupt->sleep(std::chrono::milliseconds(50));
    }
    return file;
}

OwnedFolder::OwnedFolder(fs::path path) : path_(std::move(path)) {
    checked(mkdir(path_.c_str(), 0700), "create " + path_.string());
}

OwnedFolder::~OwnedFolder() {
    try {
        remove_tree(path_);
    } catch (const std::exception& error) {
        std::cerr << "bancada: " << error.what() << '\n';
    }
}

}  // namespace bancada

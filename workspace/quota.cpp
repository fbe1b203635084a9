#include "workspace/quota.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace bancada::workspace {
namespace {

constexpr int kMaxDepth = 64;
constexpr std::size_t kMaxPathBytes = 2048;

[[noreturn]] void refuse(const std::string& excess, const std::string& remedy) {
    throw Error("WorkspaceLimit", "The workspace would hold " + excess +
                                      ", so these changes were discarded. " + remedy);
}

}  // namespace

void Quota::check(std::uint64_t used_bytes, std::size_t used_files) const {
    if (used_bytes > bytes) {
        refuse("more than " + human_size(bytes),
               "Use %remove or %mount, or raise workspace_megabytes in config.toml.");
    }
    if (used_files > files) {
        refuse("more than " + counted(files, "file"),
               "Use %remove or %mount, or raise workspace_files in config.toml.");
    }
}

void Quota::check_path(const std::string& path) {
    if (path.size() > kMaxPathBytes || std::ranges::count(path, '/') >= kMaxDepth) {
        refuse(fmt::format("a path of over {} folders or {} bytes", kMaxDepth, kMaxPathBytes),
               "Use a shorter one, or put it under /tmp.");
    }
}

}  // namespace bancada::workspace

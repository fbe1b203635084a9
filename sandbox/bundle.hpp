#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"

namespace bancada::sandbox {

inline constexpr std::size_t kMaxAttached = 16;

/// A host file or folder that is seen read-only at its `attachment_point`.
struct Attached {
    fs::path host;
    bool is_folder = true;

    bool operator==(const Attached&) const = default;
};

/// Every host path that a sandbox sees.
struct Mounts {
    fs::path guest;      ///< The runners; read-only.
    fs::path workspace;  ///< /workspace, the working directory.
    fs::path variables;  ///< Blobs that earlier cells saved; read-only.
    fs::path outbox;     ///< Blobs that this cell saves.
    fs::path packages;   ///< /opt/packages; read-only, except to an installer.
    std::vector<Attached> attached{};

    bool operator==(const Mounts&) const = default;
};

/// Where the attachment with this index is. Checkpoints record the path, so it holds no name.
fs::path attachment_point(std::size_t index, bool is_folder);

/// What a sandbox loads before it waits for its job. An installer loads no data library.
enum class Preload { Core, Science, Installer };

/// The OCI config.json: all that a sandbox may do is decided here.
std::string oci_config(const fs::path& root, const Mounts& mounts, Preload preload);
/// The host paths that a config mounts read-only. The host must enforce that too: runsc 20240729
/// refuses to open a file there for writing, but only after O_TRUNC has emptied it.
std::vector<fs::path> read_only_sources(const std::string& config);

}  // namespace bancada::sandbox

#pragma once

#include <string>

#include "base/files.hpp"

namespace bancada::sandbox {

/// Every host folder that a sandbox sees.
struct Mounts {
    fs::path guest;      ///< The runners; read-only.
    fs::path workspace;  ///< /workspace, the working directory.
    fs::path variables;  ///< Blobs that earlier cells saved; read-only.
    fs::path outbox;     ///< Blobs that this cell saves.
};

/// Which libraries a sandbox imports before it waits for its job.
enum class Preload { Core, Science };

/// The OCI config.json: all that a sandbox may do is decided here.
std::string oci_config(const fs::path& root, const Mounts& mounts, Preload preload);

}  // namespace bancada::sandbox

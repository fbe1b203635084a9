#pragma once

#include <map>
#include <memory>

#include "sandbox/bundle.hpp"
#include "sandbox/container.hpp"
#include "sandbox/image.hpp"
#include "sandbox/runsc.hpp"

namespace bancada::sandbox {

struct Setup {
    fs::path image_spec;
    fs::path cache;
    fs::path scratch;
    Mounts mounts;  ///< Those that a pool begins with.
    bool use_checkpoints = true;
};

/// Starts containers: from a checkpoint where runsc can restore one, else cold.
class Factory {
public:
    /// Throws if runsc or the image is missing.
    explicit Factory(Setup setup);

    std::unique_ptr<Container> start(const Mounts& mounts, Preload preload,
                                     const Interrupt& interrupt);
    /// False once a checkpoint could not be made or restored.
    bool restores() const { return setup_.use_checkpoints; }

private:
    fs::path checkpoint_folder(const Mounts& mounts, Preload preload);
    void make_checkpoint(const Mounts& mounts, Preload preload, const fs::path& folder,
                         const Interrupt& interrupt);

    Setup setup_;
    Runsc runsc_;
    Image image_;
    std::map<std::string, fs::path> checkpoint_folders_;  ///< By config, without host paths.
};

}  // namespace bancada::sandbox

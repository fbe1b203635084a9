#pragma once

#include "base/files.hpp"

namespace bancada::sandbox {

/// The read-only root of every sandbox. It is named after its spec, so an edit makes a new one.
class Image {
public:
    Image(fs::path spec, const fs::path& cache);

    bool built() const;
    /// Does nothing if it is built. Safe to cut short, and to call from two programs at once.
    void build(const Interrupt& interrupt) const;
    /// Throws an error that says how to build it.
    void require() const;

    fs::path root() const { return folder_ / "root"; }
    /// Checkpoints refer to the root's files, so they are kept, and dropped, with it.
    fs::path checkpoints() const { return folder_ / "checkpoints"; }

private:
    fs::path spec_;
    fs::path folder_;
};

}  // namespace bancada::sandbox

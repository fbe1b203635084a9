#pragma once

#include "base/files.hpp"
#include "kernel/model/chat.hpp"

namespace bancada::model {

/// The hub is out of reach, or does not serve what was asked for.
class NotServed : public Error {
public:
    explicit NotServed(const std::string& reason, bool reached = true)
        : Error("ModelError", reason), hub_reached(reached) {}

    bool hub_reached;
};

struct HubFile {
    std::string repository;
    std::string name;
    std::uint64_t size = 0;
    std::string sha256;  ///< Known for large files.
};

/// The files at the top of a repository on Hugging Face, or on `HF_ENDPOINT`.
std::vector<HubFile> list_repository(const std::string& repository, const Interrupt& interrupt);
/// Downloads into `folder`, going on from an earlier try, and checks the size and the hash.
void download(const HubFile& file, const fs::path& folder, const Progress& progress,
              const Interrupt& interrupt);

}  // namespace bancada::model

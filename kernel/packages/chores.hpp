#pragma once

#include "kernel/settings/settings.hpp"
#include "sandbox/job.hpp"
#include "workspace/memory_folder.hpp"

namespace bancada::packages {

/// A job for a sandbox that runs package tools. It has no workspace, variable or secret.
struct Chore {
    nlohmann::json job;
    fs::path current{};  ///< The notebook's packages, read-only.
    fs::path draft{};    ///< Where it may write new ones.
    std::vector<sandbox::Attached> attached{};
    std::vector<sandbox::Grant> grants{};
    std::string certificate_file{};  ///< Trusted beside the user's usual ones.
    /// Told the end of what the tools have printed, as it grows.
    std::function<void(const std::string&)> progress = [](auto&) {};
};

struct ChoreResult {
    nlohmann::json result{};
    std::string problem{};  ///< Empty if it succeeded.
    std::string log{};      ///< Its end.
    sandbox::Traffic traffic{};
};

class Chores {
public:
    Chores(const Settings& settings, const workspace::MemoryFolder& memory,
           const Interrupt& interrupt);

    /// The sandbox is dead when this returns. Throws if it is interrupted or passes a limit.
    ChoreResult run(const Chore& chore) const;

private:
    const Settings& settings_;
    const Interrupt& interrupt_;
    fs::path scratch_;
};

/// The authorities that the user's own tools trust, as PEM, with those in `more` if it is a file.
std::string trusted_certificates(const std::string& more = "");

}  // namespace bancada::packages

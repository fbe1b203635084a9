#include "sandbox/runsc.hpp"

#include <vector>

#include "base/process.hpp"
#include "base/text.hpp"

namespace bancada::sandbox {
namespace {

constexpr std::string_view kOldestRelease = "20240701";

/// The date in "runsc version release-20240729.0" or "runsc version 0.0~20240729.0".
std::string release_date(const fs::path& program) {
    const std::string text = run_program({{program, "--version"}}, Interrupt()).output;
    const auto start = text.find("20");
    const std::string date = start == std::string::npos ? "" : text.substr(start, 8);
    return date.find_first_not_of("0123456789") == std::string::npos ? date : "";
}

}  // namespace

Runsc find_runsc(const fs::path& cache) {
    std::vector<fs::path> candidates;
    std::string problem = "runsc, gVisor's runtime, is not installed";
    if (const auto chosen = environment("BANCADA_RUNSC"); !chosen.empty()) {
        candidates.emplace_back(chosen);
        problem = "BANCADA_RUNSC names " + chosen + ", where there is no runsc";
    } else {
        candidates.push_back(cache / "bin/runsc");
        if (auto program = find_program("runsc")) candidates.push_back(*program);
    }
    for (const auto& program : candidates) {
        if (access(program.c_str(), X_OK) != 0) continue;
        const std::string date = release_date(program);
        if (date >= kOldestRelease) return {program, date};
        problem = program.string() + " is not a runsc of July 2024 or later";
    }
    throw Error("SandboxError",
                problem +
                    ", and bancada runs no code outside gVisor. Run ./run setup in bancada's "
                    "folder, or install runsc as https://gvisor.dev/docs/user_guide/install/ "
                    "describes.");
}

}  // namespace bancada::sandbox

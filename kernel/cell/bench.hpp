#pragma once

#include <future>

#include "kernel/cell/variables.hpp"
#include "kernel/output/frontend.hpp"
#include "kernel/settings/settings.hpp"
#include "sandbox/job.hpp"
#include "workspace/memory_folder.hpp"
#include "workspace/workspace.hpp"

namespace bancada::cell {

struct Job {
    Code code;
    int number = 0;          ///< The cell's, for tracebacks.
    bool generated = false;  ///< A model's code may leave out the customary imports.
    bool keep = false;       ///< Save variables even if it fails.
};

/// How one run of code ended. Nothing of it lasts until it is committed.
struct Attempt {
    std::optional<output::Failure> failure{};
    bool code_at_fault =
        false;  ///< Other code might succeed; not so after an interrupt or a limit.
    int line = 0;
    Variables::Update variables{};
    std::vector<std::string> used{};
};

/// Runs code in fresh sandboxes on the workspace and the variables, as a transaction: each `run`
/// is followed by `commit` or `discard`.
class Bench {
public:
    Bench(const Settings& settings, const fs::path& store, const workspace::MemoryFolder& memory,
          const Interrupt& interrupt);

    /// The newest committed files, with no sandbox left that could write to them.
    workspace::Workspace& refreshed_workspace();
    /// For reading what is committed, which needs no wait.
    workspace::Workspace& workspace() { return workspace_; }
    Variables& variables();

    /// Throws what would keep code from running.
    void require_sandbox() { pool_.await(interrupt_); }
    void set_preload(sandbox::Preload preload) { pool_.set_preload(preload); }
    Attempt run(const Job& job, output::Frontend& frontend);
    workspace::Committed commit(const Attempt& attempt, const std::string& label);
    /// Returns the paths whose changes were dropped.
    std::vector<std::string> discard();
    /// Runs one of the guest's own jobs, which changes nothing, and returns its result.
    nlohmann::json inspect(const nlohmann::json& job);

private:
    nlohmann::json run_job(const nlohmann::json& job, const sandbox::Listener& listener);
    bool must_look_at_files();
    void release();
    void settle();

    const Settings& settings_;
    const Interrupt& interrupt_;
    sandbox::Mounts mounts_;
    workspace::Workspace workspace_;
    Variables variables_;
    sandbox::Pool pool_;
    std::unique_ptr<sandbox::Container> used_;  ///< Told to die, and perhaps not dead yet.
    std::future<void> teardown_;
};

}  // namespace bancada::cell

#pragma once

#include <future>

#include "kernel/cell/attachments.hpp"
#include "kernel/cell/history.hpp"
#include "kernel/cell/secrets.hpp"
#include "kernel/output/frontend.hpp"
#include "kernel/settings/settings.hpp"
#include "sandbox/job.hpp"
#include "workspace/memory_folder.hpp"

namespace bancada::cell {

/// The folder under /opt/packages for each manager that has one.
using LayerNames = std::map<std::string, std::string>;

struct Job {
    Code code;
    int number = 0;          ///< The cell's, for tracebacks.
    bool generated = false;  ///< A model's code may leave out the customary imports.
    bool keep = false;       ///< Save variables even if it fails.
    bool clean = false;      ///< Give it no variables.
    workspace::Vault::Values secrets{};
    std::vector<sandbox::Grant> grants{};
    LayerNames layers{};
};

/// How one run of code ended. Nothing of it lasts until it is committed.
struct Attempt {
    std::optional<output::Failure> failure{};
    /// Other code might succeed; not so after an interrupt or a limit.
    bool code_at_fault = false;
    int line = 0;
    Variables::Update variables{};
    std::vector<std::string> used{};
    bool check_failed = false;  ///< `run_tests` or `run_build` showed a failure.
    sandbox::Traffic traffic{};
};

/// Runs code in fresh sandboxes on the workspace and the variables, as a transaction: each `run`
/// is followed by `commit` or `discard`.
class Bench {
public:
    Bench(const Settings& settings, const fs::path& store, const workspace::MemoryFolder& memory,
          workspace::KeySafe& keys, Secrets& secrets, const Interrupt& interrupt);

    /// The newest committed files, with no sandbox left that could write to them.
    workspace::Workspace& refreshed_workspace();
    /// For reading what is committed, which needs no wait.
    workspace::Workspace& workspace() { return workspace_; }
    void switch_workspace(const fs::path& store);
    Variables& variables();
    /// As of the last commit, which needs no wait.
    std::vector<nlohmann::json> variable_summaries() const { return variables_.summaries(); }
    /// All of them, if `names` is empty.
    void drop_variables(const std::vector<std::string>& names, int cell);
    History& history();

    const Attachments& attachments() const { return attachments_; }
    void set_attachments(Attachments attachments);
    /// Sandboxes see this folder as /opt/packages from now on.
    void set_packages(const fs::path& folder);
    /// The workspace's files and the attached ones.
    workspace::Tree visible_files() const;

    /// Throws what would keep code from running.
    void require_sandbox();
    Attempt run(const Job& job, output::Frontend& frontend);
    workspace::Committed commit(const Attempt& attempt, int cell, const std::string& label,
                                const workspace::Workspace::Vet& vet);
    /// Returns the paths whose changes were dropped.
    std::vector<std::string> discard();
    /// Runs one of the guest's own jobs, which changes nothing, and returns its result.
    nlohmann::json inspect(const nlohmann::json& job);
    /// A folder in memory that `inspect` sees, read-only, under `kExhibitsInGuest`.
    fs::path exhibits() const { return mounts_.variables / "exhibits"; }
    static constexpr const char* kExhibitsInGuest = "/bancada/variables/exhibits";

private:
    nlohmann::json run_job(const nlohmann::json& job, const std::vector<sandbox::Grant>& grants,
                           const sandbox::Listener& listener);
    void explain_full_memory(Attempt& attempt) const;
    void refuse_secret_names(const workspace::Changes& changes);
    void withhold_secrets(Attempt& attempt, output::Frontend& frontend);
    bool must_look_at_files();
    void release();
    void settle();

    const Settings& settings_;
    Secrets& secrets_;
    const Interrupt& interrupt_;
    sandbox::Mounts mounts_;
    ino_t packages_inode_ = 0;
    workspace::Workspace workspace_;
    Variables variables_;
    History history_;
    Attachments attachments_;
    sandbox::Pool pool_;
    std::unique_ptr<sandbox::Container> used_;  ///< Told to die, and perhaps not dead yet.
    std::future<void> teardown_;
};

/// What starts sandboxes on empty folders in `memory`.
sandbox::Setup sandbox_setup(const Settings& settings, const workspace::MemoryFolder& memory);

}  // namespace bancada::cell

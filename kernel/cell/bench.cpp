#include "kernel/cell/bench.hpp"

#include <sys/stat.h>

#include "kernel/output/relay.hpp"
#include "kernel/output/views.hpp"
#include "kernel/packages/chores.hpp"

namespace bancada::cell {
namespace {

using nlohmann::json;

constexpr std::size_t kMaxTracebackLines = 200, kMaxBlobs = 100'000;

output::Failure read_failure(const json& error) {
    output::Failure failure{shorten(error.value("name", "Error"), 200),
                            shorten(error.value("message", ""), 10'000)};
    for (const auto& line : error.value("traceback", json::array())) {
        if (failure.traceback.size() == kMaxTracebackLines) break;
        failure.traceback.push_back(shorten(line.get<std::string>(), 10'000));
    }
    return failure;
}

Attempt read_attempt(Language language, const json& done) {
    Attempt attempt{.variables = Variables::read_update(language, done),
                    .used = done.value("used", std::vector<std::string>()),
                    .check_failed = done.value("check_failed", false)};
    if (done.contains("error")) {
        attempt.failure = read_failure(done["error"]);
        attempt.code_at_fault = true;
        attempt.line = done["error"].value("line", 0);
    }
    return attempt;
}

}  // namespace

sandbox::Setup sandbox_setup(const Settings& settings, const workspace::MemoryFolder& memory) {
    return {share_folder() / "image.yml",
            settings.cache,
            memory.make("sandboxes"),
            {share_folder() / "guest", memory.make("workspace"), memory.make("variables"),
             memory.make("outbox"), memory.make("packages")},
            settings.checkpoints};
}

Bench::Bench(const Settings& settings, const fs::path& store, const workspace::MemoryFolder& memory,
             workspace::KeySafe& keys, Secrets& secrets, const Interrupt& interrupt)
    : settings_(settings),
      secrets_(secrets),
      interrupt_(interrupt),
      mounts_(sandbox_setup(settings, memory).mounts),
      workspace_(store, mounts_.workspace, keys, settings.quota, interrupt),
      variables_(mounts_.variables, mounts_.outbox),
      history_(workspace_, variables_),
      pool_(sandbox_setup(settings, memory), settings.pool) {}

workspace::Workspace& Bench::refreshed_workspace() {
    settle();
    workspace_.catch_up();
    return workspace_;
}

void Bench::switch_workspace(const fs::path& store) {
    settle();
    workspace_.switch_to(store);
    history_.forget();
}

void Bench::drop_variables(const std::vector<std::string>& names, int cell) {
    settle();
    history_.record(cell, "%reset", 0,
                    names.empty() ? variables_.drop_all() : variables_.drop(names));
}

History& Bench::history() {
    refreshed_workspace();
    return history_;
}

void Bench::set_attachments(Attachments attachments) {
    settle();
    attachments_ = std::move(attachments);
    workspace_.set_links(attachments_.links());
    mounts_.attached = attachments_.mounts();
    pool_.set_mounts(mounts_);
}

void Bench::set_packages(const fs::path& folder) {
    // A cache that was cleared and filled again is another folder under the same name.
    struct stat status{};
    stat(folder.c_str(), &status);
    if (std::exchange(packages_inode_, status.st_ino) == status.st_ino) return;
    mounts_.packages = folder;
    pool_.set_mounts(mounts_);
}

workspace::Tree Bench::visible_files() const {
    workspace::Tree files = workspace_.tree();
    files.merge(attachments_.files());
    return files;
}

void Bench::require_sandbox() {
    settle();
    // This also drops what a sandbox wrote between its last frame and its death.
    workspace_.check_out();
    attachments_.require_present();
    pool_.await(interrupt_);
}

Variables& Bench::variables() {
    settle();
    return variables_;
}

json Bench::run_job(const json& job, const std::vector<sandbox::Grant>& grants,
                    const sandbox::Listener& listener) {
    const workspace::Quota& quota = settings_.quota;
    const sandbox::Policy policy{
        settings_.limits,
        {{mounts_.workspace,
          {quota.bytes, quota.files},
          {workspace_.checked_out_bytes(), workspace_.tree().size()},
          "workspace_megabytes or workspace_files"},
         {mounts_.outbox, {settings_.limits.memory_bytes, kMaxBlobs}, {}, "memory_megabytes"}},
        grants,
        grants.empty() ? "" : packages::trusted_certificates()};
    used_ = pool_.take(interrupt_);
    return sandbox::run_job(*used_, job, policy, listener, interrupt_);
}

Attempt Bench::run(const Job& job, output::Frontend& frontend) {
    const Language language = job.code.language;
    require_sandbox();  // thrown, since nothing has run that could be kept or repaired
    const output::Mask& mask = secrets_.mask();
    output::Relay relay(frontend, mask);
    Attempt attempt;
    sandbox::Traffic traffic;
    sandbox::Listener listener = relay.listener();
    listener.traffic = [&](sandbox::Traffic seen) { traffic = std::move(seen); };
    try {
        json done = run_job({{"type", "run"},
                             {"language", tag_of(language)},
                             {"code", job.code.source},
                             {"number", job.number},
                             {"generated", job.generated},
                             {"keep", job.keep},
                             {"secrets", job.secrets},
                             {"layers", job.layers},
                             {"groups", job.clean ? json::array() : variables_.for_job(language)}},
                            job.grants, listener);
        if (done.contains("error")) mask.apply_within(done["error"]);
        attempt = read_attempt(language, done);
        for (auto& group : attempt.variables.saved) {
            for (auto& [name, summary] : group.summaries) mask.apply_within(summary);
        }
        std::erase_if(attempt.used, [&](const auto& name) { return !variables_.has(name); });
        if (done.value("science", false)) pool_.set_preload(sandbox::Preload::Science);
    } catch (const Error& error) {
        attempt.failure = {error.name(), error.what()};
    } catch (const json::exception&) {
        attempt.failure = {"SandboxError",
                           "The sandbox sent a malformed message, so the cell was stopped."};
    }
    relay.finish();
    attempt.traffic = std::move(traffic);
    explain_full_memory(attempt);
    if (!job.secrets.empty() && !job.clean) withhold_secrets(attempt, frontend);
    return attempt;
}

void Bench::explain_full_memory(Attempt& attempt) const {
    if (!attempt.failure || fs::space(mounts_.workspace).available >= MiB) return;
    const std::string advice =
        "The cell ran out of room. " + workspace::advice_on_room(mounts_.workspace);
    attempt.failure->message += " " + advice;
    if (!attempt.failure->traceback.empty()) attempt.failure->traceback.push_back(advice);
    attempt.code_at_fault = false;
}

void Bench::withhold_secrets(Attempt& attempt, output::Frontend& frontend) {
    used_.reset();
    auto names = variables_.withhold_secrets(attempt.variables, secrets_.mask());
    std::erase(names, "_");
    if (names.empty()) return;
    frontend.display(
        output::notice("Not saved for later cells, which have no grant: " + listed(names) +
                       " (holding a secret). Keep what you need in a variable of its own."));
}

/// A cell that touched no file need not wait for its sandbox to die.
bool Bench::must_look_at_files() {
    if (!workspace_.touched()) return false;
    used_.reset();
    return true;
}

void Bench::refuse_secret_names(const workspace::Changes& changes) {
    const output::Mask& mask = secrets_.mask();
    for (const auto& [path, entry] : changes) {
        const auto secret = entry ? mask.find_whole(path + "/" + entry->target) : std::nullopt;
        if (!secret || workspace_.tree().contains(path)) continue;
        throw Error("SecretError", "The cell put the secret " + *secret +
                                       " in a file's name, "
                                       "where it could not be hidden, so its changes were "
                                       "discarded. Name the file otherwise.");
    }
}

workspace::Committed Bench::commit(const Attempt& attempt, int cell, const std::string& label,
                                   const workspace::Workspace::Vet& vet) {
    const auto vet_all = [&](const workspace::Changes& changes) {
        refuse_secret_names(changes);
        vet(changes);
    };
    workspace::Committed committed;
    if (must_look_at_files()) committed = workspace_.commit(label, vet_all);
    for (auto& path : committed.refused) path = secrets_.mask().apply(path);
    history_.record(cell, label, committed.snapshot, variables_.apply(attempt.variables));
    release();
    return committed;
}

std::vector<std::string> Bench::discard() {
    std::vector<std::string> paths;
    if (must_look_at_files()) paths = workspace_.discard();
    for (auto& path : paths) path = secrets_.mask().apply(path);
    release();
    return paths;
}

json Bench::inspect(const json& job) {
    require_sandbox();
    json done = run_job(job, {}, {});
    release();
    secrets_.mask().apply_within(done.at("result"));
    return done.at("result");
}

void Bench::release() {
    pool_.job_ended();
    teardown_ = std::async(std::launch::async, [this, container = std::move(used_)]() mutable {
        container.reset();
        variables_.tidy();
    });
}

void Bench::settle() {
    if (used_) release();  // left by an exception
    if (teardown_.valid()) teardown_.get();
}

}  // namespace bancada::cell

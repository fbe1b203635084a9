#include "kernel/cell/bench.hpp"

#include "kernel/output/relay.hpp"

namespace bancada::cell {
namespace {

using nlohmann::json;

constexpr std::size_t kMaxTracebackLines = 200;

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
                    .used = done.value("used", std::vector<std::string>())};
    if (done.contains("error")) {
        attempt.failure = read_failure(done["error"]);
        attempt.code_at_fault = true;
        attempt.line = done["error"].value("line", 0);
    }
    return attempt;
}

}  // namespace

Bench::Bench(const Settings& settings, const fs::path& store, const workspace::MemoryFolder& memory,
             const Interrupt& interrupt)
    : settings_(settings),
      interrupt_(interrupt),
      mounts_{share_folder() / "guest", memory.make("workspace"), memory.make("variables"),
              memory.make("outbox")},
      workspace_({store, settings.key_file, mounts_.workspace}, settings.quota, interrupt),
      variables_(mounts_.variables, mounts_.outbox),
      pool_({share_folder() / "image.yml", settings.cache, memory.make("sandboxes"), mounts_,
             settings.checkpoints},
            settings.pool) {}

workspace::Workspace& Bench::refreshed_workspace() {
    settle();
    workspace_.refresh();
    return workspace_;
}

Variables& Bench::variables() {
    settle();
    return variables_;
}

json Bench::run_job(const json& job, const sandbox::Listener& listener) {
    settle();
    // Whatever a sandbox wrote between its last frame and its death is not part of any cell.
    if (workspace_.touched()) workspace_.discard();
    used_ = pool_.take(interrupt_);
    return sandbox::run_job(*used_, job, {settings_.time_limit}, listener, interrupt_);
}

Attempt Bench::run(const Job& job, output::Frontend& frontend) {
    const Language language = job.code.language;
    output::Relay relay(frontend);
    Attempt attempt;
    try {
        const json done = run_job({{"type", "run"},
                                   {"language", tag_of(language)},
                                   {"code", job.code.source},
                                   {"number", job.number},
                                   {"generated", job.generated},
                                   {"keep", job.keep},
                                   {"groups", variables().for_job(language)}},
                                  relay.listener());
        attempt = read_attempt(language, done);
        std::erase_if(attempt.used, [&](const auto& name) { return !variables_.has(name); });
        if (done.value("science", false)) set_preload(sandbox::Preload::Science);
    } catch (const Error& error) {
        attempt.failure = {error.name(), error.what()};
    } catch (const json::exception&) {
        attempt.failure = {"SandboxError",
                           "The sandbox sent a malformed message, so the cell was stopped."};
    }
    relay.finish();
    return attempt;
}

/// A cell that touched no file need not wait for its sandbox to die.
bool Bench::must_look_at_files() {
    if (!workspace_.touched()) return false;
    used_.reset();
    return true;
}

workspace::Committed Bench::commit(const Attempt& attempt, const std::string& label) {
    workspace::Committed committed;
    if (must_look_at_files()) committed = workspace_.commit(label);
    variables_.apply(attempt.variables);
    release();
    return committed;
}

std::vector<std::string> Bench::discard() {
    std::vector<std::string> paths;
    if (must_look_at_files()) paths = workspace_.discard();
    release();
    return paths;
}

json Bench::inspect(const json& job) {
    json done = run_job(job, {});
    release();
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

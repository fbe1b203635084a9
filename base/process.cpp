#include "base/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <fstream>
#include <mutex>
#include <set>

#include "base/files.hpp"
#include "base/namespaces.hpp"
#include "base/text.hpp"

namespace bancada {
namespace {

constexpr std::size_t kKeptOutput = 8 * KiB;
// Linux 5.9 has these system calls; older C libraries have no names for them.
constexpr long kPidfdSendSignal = 424, kPidfdOpen = 434, kCloseRange = 436;

/// The children that a `Process` owns; any other child is an orphan.
std::multiset<pid_t> owned;
std::mutex owned_mutex;

std::vector<pid_t> orphans() {
    std::vector<pid_t> found;
    // Linux gives orphans to the first living thread, which is the main one.
    std::ifstream children("/proc/self/task/" + std::to_string(getpid()) + "/children");
    for (pid_t child = 0; children >> child;) {
        if (!owned.contains(child)) found.push_back(child);
    }
    return found;
}

struct Launch {
    char* const* arguments;
    char* const* environment;
    std::array<int, 3> streams;
    pid_t parent;
    PrivateMounts mounts;
    int error = 0;
};

std::vector<char*> pointers(const std::vector<std::string>& strings) {
    std::vector<char*> result;
    result.reserve(strings.size() + 1);
    for (const auto& text : strings) result.push_back(const_cast<char*>(text.c_str()));
    result.push_back(nullptr);
    return result;
}

/// Runs in the child, on the parent's memory: only plain system calls are safe here.
int become_program(void* data) {
    auto& launch = *static_cast<Launch*>(data);
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != launch.parent) _exit(127);
    for (int fd = 0; fd < 3; ++fd) dup2(launch.streams[fd], fd);
    syscall(kCloseRange, 3, ~0U, 0);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    if (launch.mounts.enter()) execve(launch.arguments[0], launch.arguments, launch.environment);
    launch.error = errno;
    _exit(127);
}

}  // namespace

Process::Process(const Command& command) {
    const Fd null = open_file("/dev/null", O_RDWR);
    const auto or_null = [&](int fd) { return fd < 0 ? null.get() : fd; };
    const auto arguments = pointers(command.arguments);
    const auto variables =
        command.environment ? pointers(*command.environment) : std::vector<char*>();
    Launch launch{arguments.data(),
                  command.environment ? variables.data() : environ,
                  {or_null(command.input), or_null(command.output), or_null(command.errors)},
                  getpid(),
                  PrivateMounts(command.read_only)};
    // What posix_spawn does, plus the parent-death signal that it has no option for.
    std::vector<char> stack(64 * KiB);
    const std::string action = "start " + command.arguments[0];
    std::unique_lock lock(owned_mutex);
    pid_ = checked(clone(become_program, stack.data() + stack.size(),
                         CLONE_VM | CLONE_VFORK | SIGCHLD | launch.mounts.clone_flags(), &launch),
                   action);
    owned.insert(pid_);
    lock.unlock();
    if (launch.error != 0) {
        wait();
        throw std::system_error(launch.error, std::generic_category(), "Cannot " + action);
    }
}

Process::~Process() {
    kill();
    wait();
}

void Process::kill() {
    if (!status_) ::kill(-pid_, SIGKILL);
}

int Process::wait() {
    while (!status_) reap(0);
    return *status_;
}

bool Process::running() {
    if (!status_) reap(WNOHANG);
    return !status_;
}

void Process::reap(int options) {
    int status = 0;
    const pid_t reaped = waitpid(pid_, &status, options);
    if (reaped == pid_ || (reaped < 0 && errno != EINTR)) {
        status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
        const std::lock_guard lock(owned_mutex);
        owned.erase(owned.find(pid_));
    }
}

Fd watch_process(pid_t pid) {
    return Fd(static_cast<int>(syscall(kPidfdOpen, pid, 0)));
}

void signal_watched(const Fd& process, int signal) {
    syscall(kPidfdSendSignal, process.get(), signal, nullptr, 0);
}

void adopt_orphans() {
    if (fs::exists("/proc/thread-self/children")) prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void end_orphans() {
    const std::lock_guard lock(owned_mutex);
    for (auto found = orphans(); !found.empty(); found = orphans()) {
        for (const pid_t orphan : found) kill(orphan, SIGKILL);
        for (const pid_t orphan : found) waitpid(orphan, nullptr, __WALL);
    }
}

Pipe::Pipe() {
    std::array<int, 2> ends{};
    checked(pipe2(ends.data(), O_CLOEXEC), "create a pipe");
    read_end = Fd(ends[0]);
    write_end = Fd(ends[1]);
}

Completed run_program(Command command, const Interrupt& interrupt,
                      const std::function<void()>& tick) {
    Pipe pipe;
    command.output = pipe.write_end.get();
    if (command.errors < 0) command.errors = command.output;
    Process process(command);
    pipe.write_end = Fd();
    std::string output;
    std::array<char, 4 * KiB> block{};
    while (true) {
        std::array<pollfd, 2> waits{
            {{pipe.read_end.get(), POLLIN, 0}, {interrupt.fd(), POLLIN, 0}}};
        poll(waits.data(), waits.size(), 500);
        interrupt.throw_if_requested();
        if (tick) tick();
        if (waits[0].revents == 0) continue;
        const auto count = read(pipe.read_end.get(), block.data(), block.size());
        if (count <= 0) return {process.wait(), std::string(trim(output))};
        output.append(block.data(), static_cast<std::size_t>(count));
        if (output.size() > kKeptOutput) output.erase(0, output.size() - kKeptOutput);
    }
}

std::optional<fs::path> find_program(const std::string& name, std::vector<fs::path> folders) {
    const std::string path = environment("PATH");
    for (const auto folder : split(path, ':')) folders.emplace_back(folder);
    for (const auto& folder : folders) {
        // A relative entry would find programs in the notebook's folder.
        if (folder.is_absolute() && access((folder / name).c_str(), X_OK) == 0)
            return folder / name;
    }
    return std::nullopt;
}

}  // namespace bancada

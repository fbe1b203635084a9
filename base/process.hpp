#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/fd.hpp"
#include "base/interrupt.hpp"

namespace bancada {

struct Command {
    std::vector<std::string> arguments;  ///< The first is the program's path. No shell reads them.
    std::optional<std::vector<std::string>> environment{};  ///< Inherited when absent.
    int input = -1;  ///< Each stream left at -1 is /dev/null.
    int output = -1;
    int errors = -1;
    /// If there are any, the child gets a mount namespace in which these are read-only. For a user
    /// other than root it gets a user namespace too, in which it is root.
    std::vector<std::filesystem::path> read_only{};
};

/// A child in a session of its own. It is killed when this object or the *thread* that started it
/// ends, `kill -9` included, so start it from a thread that outlives it.
class Process {
public:
    explicit Process(const Command& command);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    /// Kills the child and its process group.
    void kill();
    /// The exit status, or 128 plus the signal.
    int wait();
    bool running();

private:
    void reap(int options);

    pid_t pid_;
    std::optional<int> status_;
};

/// A pidfd, which becomes readable when that process ends; empty if there is no such process.
Fd watch_process(pid_t pid);
void signal_watched(const Fd& process, int signal);

/// Makes this program inherit its children's orphans, if Linux can list them.
void adopt_orphans();
/// Kills every inherited process and waits for its end.
void end_orphans();

struct Pipe {
    Pipe();
    Fd read_end, write_end;
};

struct Completed {
    int status;
    std::string output;  ///< The end of stdout, and of stderr unless that goes elsewhere.
};

/// Runs a program to its end. `tick` is called twice a second.
Completed run_program(Command command, const Interrupt& interrupt,
                      const std::function<void()>& tick = {});

/// The first program of that name in `folders`, then on the PATH.
std::optional<std::filesystem::path> find_program(const std::string& name,
                                                  std::vector<std::filesystem::path> folders = {});

}  // namespace bancada

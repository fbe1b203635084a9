#include "sandbox/job.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace bancada::sandbox {
namespace {

using nlohmann::json;

constexpr std::chrono::milliseconds kTick{50};

[[noreturn]] void stop(const char* name, const std::string& limit, const std::string& setting) {
    throw Error(name,
                fmt::format("The cell passed its {} and was stopped. To allow more, raise {} in "
                            "config.toml and restart the kernel.",
                            limit, setting));
}

/// One job, from its first frame to its last.
class Supervisor {
public:
    Supervisor(Container& container, const Policy& policy, const Listener& listener, Proxy& proxy)
        : container_(container),
          limits_(policy.limits),
          listener_(listener),
          proxy_(proxy),
          rooms_(policy.rooms.begin(), policy.rooms.end()) {}

    json run(const json& job, const Interrupt& interrupt) {
        container_.send(job);
        for (auto next_tick = Clock::now() + kTick;;) {
            Event event = container_.receive(next_tick, interrupt);
            if (proxy_.over_limit()) {
                stop("NetworkLimit", "network limit of " + human_size(limits_.network_bytes),
                     "network_megabytes");
            }
            if (const auto* output = std::get_if<StreamText>(&event)) {
                pass_on(*output);
            } else if (auto* frame = std::get_if<Frame>(&event)) {
                if (frame->message["type"] == "done") return std::move(frame->message);
                answer(frame->message);
            } else if (std::holds_alternative<Closed>(event)) {
                throw Error(
                    "SandboxDied",
                    "The sandbox ended before the cell did: the code crashed, ran out of "
                    "memory or ended its own process. Earlier files and variables are intact.");
            }
            if (Clock::now() < next_tick) continue;
            check_limits();
            listener_.tick();
            next_tick = Clock::now() + kTick;
        }
    }

private:
    void pass_on(const StreamText& output) {
        listener_.text(output.stream, output.text);
        printed_ += output.text.size();
        if (printed_ > limits_.printed_bytes) {
            stop("OutputLimit",
                 "limit of " + human_size(limits_.printed_bytes) + " of printed text",
                 "output_megabytes");
        }
    }

    void answer(const json& frame) {
        const json& type = frame.at("type");
        if (type == "connect") return container_.send({{"type", "answer"}}, proxy_.accept());
        // gVisor enforces this limit; the guest only tells that it was met.
        if (type == "crowded") {
            stop("ProcessLimit",
                 fmt::format("limit of {} processes and threads", limits_.processes),
                 "process_limit");
        }
        // The time that a person takes to type is not the cell's, so it cannot use it either.
        const auto asked = Clock::now();
        container_.set_paused(type == "input");
        container_.send({{"type", "answer"}, {"value", listener_.frame(frame)}});
        if (type == "input" && Clock::now() - asked > kTick) deadline_ += Clock::now() - asked;
    }

    void check_limits() {
        if (Clock::now() >= deadline_) {
            stop("TimeLimit", fmt::format("time limit of {} s", limits_.time.count()),
                 "time_limit (or set BANCADA_TIME_LIMIT)");
        }
        if (memory_of(container_.sentry_pid()) > limits_.memory_bytes) {
            stop("MemoryLimit", "memory limit of " + human_size(limits_.memory_bytes),
                 "memory_megabytes");
        }
        for (RoomMeter& meter : rooms_) {
            const Room& room = meter.room();
            if (!meter.measure().exceeds(room.limit)) continue;
            stop("DiskLimit",
                 fmt::format("disk limit of {} in {}", human_size(room.limit.bytes),
                             counted(room.limit.files, "file")),
                 room.setting);
        }
    }

    Container& container_;
    const Limits& limits_;
    const Listener& listener_;
    Proxy& proxy_;
    std::vector<RoomMeter> rooms_;
    Clock::time_point deadline_ = Clock::now() + limits_.time;
    std::uint64_t printed_ = 0;
};

}  // namespace

std::uint64_t Limits::most_of_the_memory() {
    return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 5 * 4;
}

json run_job(Container& container, json job, const Policy& policy, const Listener& listener,
             const Interrupt& interrupt) {
    job["processes"] = policy.limits.processes;
    job["certificates"] = policy.certificates;
    Proxy proxy(policy.grants, policy.certificates, policy.limits.network_bytes);
    const auto end = [&] {
        container.kill();
        listener.traffic(proxy.finish());
    };
    try {
        json done = Supervisor(container, policy, listener, proxy).run(job, interrupt);
        end();
        return done;
    } catch (...) {
        end();
        throw;
    }
}

}  // namespace bancada::sandbox

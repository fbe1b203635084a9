#include "sandbox/job.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace bancada::sandbox {
namespace {

using nlohmann::json;

constexpr std::chrono::milliseconds kTick{50};

json converse(Container& container, const Policy& policy, const Listener& listener,
              const Interrupt& interrupt) {
    auto deadline = Clock::now() + policy.time;
    auto next_tick = Clock::now() + kTick;
    std::size_t printed = 0;
    while (Clock::now() < deadline) {
        Event event = container.receive(next_tick, interrupt);
        if (const auto* output = std::get_if<StreamText>(&event)) {
            listener.text(output->stream, output->text);
            printed += output->text.size();
            if (printed > policy.printed_bytes) {
                throw Error("OutputLimit",
                            fmt::format("The cell printed more than {} and was stopped. Write "
                                        "large output to a file.",
                                        human_size(policy.printed_bytes)));
            }
        } else if (auto* frame = std::get_if<Frame>(&event)) {
            if (frame->message["type"] == "done") return std::move(frame->message);
            const auto asked = Clock::now();
            container.send({{"type", "answer"}, {"value", listener.frame(frame->message)}});
            // The time a person takes to type is not the cell's.
            if (frame->message["type"] == "input") deadline += Clock::now() - asked;
        } else if (std::holds_alternative<Closed>(event)) {
            throw Error("SandboxDied",
                        "The sandbox ended before the cell did: the code crashed, ran out of "
                        "memory or ended its own process. Earlier files and variables are intact.");
        }
        if (Clock::now() >= next_tick) {
            listener.tick();
            next_tick = Clock::now() + kTick;
        }
    }
    throw Error(
        "TimeLimit",
        fmt::format("The cell passed its time limit of {} s and was stopped. To allow "
                    "more, set time_limit in config.toml or BANCADA_TIME_LIMIT, in seconds.",
                    policy.time.count()));
}

}  // namespace

json run_job(Container& container, const json& job, const Policy& policy, const Listener& listener,
             const Interrupt& interrupt) {
    struct Killer {
        Container& container;
        ~Killer() { container.kill(); }
    } const killer{container};
    container.send(job);
    return converse(container, policy, listener, interrupt);
}

}  // namespace bancada::sandbox

#include "kernel/jupyter/shell_runner.hpp"

namespace bancada::jupyter {
namespace {

/// "Run all" sends its cells one by one; the queue has ended when none comes for this long.
constexpr long kQuietMs = 30;

}  // namespace

void ShellRunner::abort_queued() {
    while (poll_channels(kQuietMs) == xeus::channel::SHELL) {
        if (auto message = read_shell(0)) held_.push_back(std::move(*message));
    }
}

void ShellRunner::run_impl() {
    while (true) {
        for (; !held_.empty(); held_.pop_front()) dispatch(std::move(held_.front()), true);
        const auto channel = poll_channels();
        if (auto message = read_shell(channel)) {
            dispatch(std::move(*message), false);
        } else if (auto command = read_controller(channel)) {
            if (*command == "stop") return send_controller(*command);
            send_controller(notify_internal_listener(*command));
        }
    }
}

void ShellRunner::dispatch(xeus::xmessage message, bool aborted) {
    if (message.header().value("msg_type", "") != "execute_request" ||
        !message.content().is_object()) {
        return notify_shell_listener(std::move(message));
    }
    nl::json content = message.content(), metadata = message.metadata();
    const nl::json id = metadata.is_object() ? metadata["cellId"] : nl::json();
    current_ = {id.is_string() ? id.get<std::string>() : "", content["stop_on_error"] != false,
                aborted};
    content["stop_on_error"] = false;
    if (aborted) content["silent"] = true;  // so that it takes no number
    notify_shell_listener({message.identities(),
                           message.header(),
                           message.parent_header(),
                           std::move(metadata),
                           std::move(content),
                           {}});
}

}  // namespace bancada::jupyter

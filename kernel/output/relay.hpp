#pragma once

#include <array>

#include "kernel/output/frontend.hpp"
#include "sandbox/job.hpp"

namespace bancada::output {

/// Carries one job's output to the front end: merged, paced and capped, because IOPub drops
/// messages under a flood.
class Relay {
public:
    explicit Relay(Frontend& frontend);

    sandbox::Listener listener();
    /// Sends what is left, and says what was cut.
    void finish();

private:
    struct Channel {
        const char* name;
        std::string pending{};
        std::string tail{};  ///< The end of what came after the cap.
        std::size_t taken = 0;
        std::size_t over = 0;
    };

    void add_text(sandbox::Stream stream, std::string_view text);
    nlohmann::json handle(const nlohmann::json& frame);
    void show(const nlohmann::json& frame);
    void flush(bool whole);

    Frontend& frontend_;
    std::array<Channel, 2> channels_{{{"stdout"}, {"stderr"}}};
    std::size_t messages_ = 0;
    std::size_t on_screen_ = 0;
    std::size_t display_bytes_ = 0;
    std::size_t dropped_ = 0;
};

}  // namespace bancada::output

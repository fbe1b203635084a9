#pragma once

#include <array>

#include "kernel/guest/messages.hpp"
#include "kernel/output/frontend.hpp"
#include "kernel/output/mask.hpp"
#include "sandbox/sandbox.hpp"

namespace bancada::output {

/// The text of what a job showed, for a model to read.
struct Transcript {
    std::string text{};  ///< Its start and its end, if it is long.
    bool has_printed = false;
};

/// Carries one job's output to the front end: masked, and also merged, paced and capped, because
/// IOPub drops messages under a flood.
class Relay {
public:
    Relay(Frontend& frontend, const Mask& mask);

    sandbox::Listener listener();
    /// Sends what is left, and says what was cut.
    void finish();
    /// The PNGs that are on the screen, in base64.
    std::vector<std::string> take_pictures();
    Transcript transcript() const;

private:
    struct Channel {
        const char* name;
        Mask::Stream masker;
        std::string pending{};
        std::string tail{};  ///< The end of what came after the cap.
        std::size_t taken = 0;
        std::size_t over = 0;
        bool has_waited = false;  ///< The last tick left some of `pending` unsent.
    };

    /// A chart that is on the screen with no picture.
    struct Undrawn {
        Display display;
        std::size_t place;  ///< In `pictures_`.
    };

    void add_text(sandbox::Stream stream, std::string_view text);
    nlohmann::json handle(nlohmann::json message);
    void show(const guest::Show& event);
    bool show_undrawn(const guest::ShowChart& chart);
    void add_picture(const guest::AddPicture& picture);
    void add_display(const Display& display, bool is_result);
    void clear(bool wait);
    void before_output();
    void send(Channel& channel, std::size_t length);
    void send_lines();
    void flush(bool whole);
    void transcribe(std::string_view text);

    Frontend& frontend_;
    const Mask& mask_;
    std::array<Channel, 2> channels_;
    std::vector<std::string> pictures_;
    std::map<std::string, Undrawn> undrawn_;  ///< By the guest's id.
    bool clear_is_due_ = false;               ///< The next output will clear the screen.
    Transcript transcript_;
    std::string transcript_tail_;  ///< The end of what did not fit.
    std::size_t messages_ = 0;
    std::size_t on_screen_ = 0;
    std::size_t display_bytes_ = 0;
    std::size_t dropped_ = 0;
};

}  // namespace bancada::output

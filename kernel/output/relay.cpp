#include "kernel/output/relay.hpp"

#include <fmt/format.h>

#include <bit>
#include <thread>

#include "kernel/output/guest_display.hpp"
#include "kernel/output/views.hpp"

namespace bancada::output {
namespace {

using nlohmann::json;

constexpr std::size_t kMaxStreamBytes = 1'000'000, kTailBytes = 8'000;
constexpr std::size_t kMaxDisplays = 500, kMaxDisplayBytes = 64'000'000;
constexpr std::size_t kTranscriptStart = 3000, kTranscriptEnd = 1000;
/// After a burst, messages are spaced to stay under jupyter_server's 1,000 a second.
constexpr std::size_t kBurst = 100;
constexpr std::chrono::milliseconds kPace{4};

/// The length of `text` without a UTF-8 character whose end has not come yet.
std::size_t complete_length(std::string_view text) {
    for (std::size_t back = 1; back <= 3 && back <= text.size(); ++back) {
        const char byte = text[text.size() - back];
        if (is_utf8_continuation(byte)) continue;
        const auto needed = std::countl_one(static_cast<unsigned char>(byte));
        return std::cmp_greater(needed, back) ? text.size() - back : text.size();
    }
    return text.size();
}

std::string chart_id(const std::string& from_guest) {
    return "chart-" + shorten(from_guest, 100);
}

}  // namespace

Relay::Relay(Frontend& frontend, const Mask& mask)
    : frontend_(frontend),
      mask_(mask),
      channels_{{{"stdout", Mask::Stream(mask)}, {"stderr", Mask::Stream(mask)}}} {}

sandbox::Listener Relay::listener() {
    return {[this](sandbox::Stream stream, std::string_view text) { add_text(stream, text); },
            [this](const json& message) { return handle(message); }, [this] { send_lines(); }};
}

void Relay::add_text(sandbox::Stream stream, std::string_view text) {
    Channel& channel = channels_[stream == sandbox::Stream::Out ? 0 : 1];
    const auto fits = text.substr(0, kMaxStreamBytes - channel.taken);
    channel.pending += channel.masker.feed(fits);
    channel.taken += fits.size();
    text.remove_prefix(fits.size());
    channel.over += text.size();
    channel.tail += text;
    if (channel.tail.size() > kTailBytes) channel.tail.erase(0, channel.tail.size() - kTailBytes);
}

void Relay::send(Channel& channel, std::size_t length) {
    if (length == 0) return;
    before_output();
    frontend_.stream(channel.name, channel.pending.substr(0, length));
    transcribe(std::string_view(channel.pending).substr(0, length));
    transcript_.has_printed = transcript_.has_printed || &channel == channels_.data();
    channel.pending.erase(0, length);
    channel.has_waited = false;
}

/// `print` writes a line in parts, and nbconvert starts a new block for each message. So the start
/// of a line waits one tick for its end.
void Relay::send_lines() {
    for (Channel& channel : channels_) {
        if (const auto last = channel.pending.rfind('\n'); last != std::string::npos)
            send(channel, last + 1);
        else if (channel.has_waited)
            send(channel, complete_length(channel.pending));
        channel.has_waited = !channel.pending.empty();
    }
}

void Relay::flush(bool whole) {
    for (Channel& channel : channels_)
        send(channel, whole ? channel.pending.size() : complete_length(channel.pending));
}

void Relay::transcribe(std::string_view text) {
    const auto fits = text.substr(0, kTranscriptStart - transcript_.text.size());
    transcript_.text += fits;
    transcript_tail_ += text.substr(fits.size());
    // One byte more than is kept shows that there was a cut.
    if (transcript_tail_.size() > kTranscriptEnd)
        transcript_tail_.erase(0, transcript_tail_.size() - kTranscriptEnd - 1);
}

Transcript Relay::transcript() const {
    Transcript whole = transcript_;
    std::string_view tail = transcript_tail_;
    if (tail.size() > kTranscriptEnd) {
        whole.text.resize(complete_length(whole.text));
        whole.text += "\n[… some is left out …]\n";
        while (!tail.empty() && is_utf8_continuation(tail[0])) tail.remove_prefix(1);
    }
    whole.text += tail;
    whole.text.erase(whole.text.find_last_not_of(kWhitespace) + 1);
    return whole;
}

json Relay::handle(json message) {
    const std::string type = message.at("type");
    const bool full = on_screen_ >= kMaxDisplays || display_bytes_ > kMaxDisplayBytes;
    if (type == "chart" && (full || !frontend_.updates_in_place)) return false;
    if (full && type != "clear" && type != "input" && type != "is_undrawn" && type != "picture") {
        ++dropped_;
        return {};
    }
    flush(false);
    if (++messages_ > kBurst) std::this_thread::sleep_for(kPace);
    mask_.apply_within(message);  // before the sanitiser, whose output nothing may edit
    message["type"] = type;
    const guest::OutputEvent event = guest::read_output_event(message);
    if (const auto* input = std::get_if<guest::AskForInput>(&event)) {
        if (frontend_.input) return frontend_.input(shorten(input->prompt, 2000), input->password);
    } else if (const auto* clearing = std::get_if<guest::ClearOutput>(&event)) {
        clear(clearing->wait);
    } else if (const auto* said = std::get_if<guest::Notice>(&event)) {
        add_display(notice(shorten(said->text, 2000)), false);
    } else if (const auto* chart = std::get_if<guest::ShowChart>(&event)) {
        return show_undrawn(*chart);
    } else if (const auto* question = std::get_if<guest::IsUndrawn>(&event)) {
        return undrawn_.contains(chart_id(question->id));
    } else if (const auto* picture = std::get_if<guest::AddPicture>(&event)) {
        add_picture(*picture);
    } else {
        show(std::get<guest::Show>(event));
    }
    return {};
}

void Relay::clear(bool wait) {
    frontend_.clear(wait);
    on_screen_ = display_bytes_ = 0;
    pictures_.clear();
    transcript_ = {};
    transcript_tail_.clear();
    clear_is_due_ = wait;
    if (!wait) undrawn_.clear();
}

/// JupyterLab would apply an update of a cleared chart to whatever has taken its place.
void Relay::before_output() {
    if (std::exchange(clear_is_due_, false)) undrawn_.clear();
}

void Relay::show(const guest::Show& event) {
    std::vector<std::string> left_out;
    Display display = from_guest(event.data, event.metadata, &left_out);
    for (const auto& text : left_out) add_display(notice(text), false);
    // The prefix keeps code from rewriting the kernel's own displays.
    if (!event.id.empty()) display.id = "cell-" + shorten(event.id, 100);
    if (event.type != "update") return add_display(display, event.type == "result");
    if (!display.id.empty()) frontend_.update(display);
}

bool Relay::show_undrawn(const guest::ShowChart& chart) {
    std::vector<std::string> left_out;
    Display display = from_guest(chart.data, json::object(), &left_out);
    if (!left_out.empty()) return false;  // then the picture is all that there is to show
    display.id = chart_id(chart.id);
    add_display(display, false);
    undrawn_.insert_or_assign(display.id, Undrawn{display, pictures_.size()});
    pictures_.emplace_back();
    return true;
}

void Relay::add_picture(const guest::AddPicture& picture) {
    auto chart = undrawn_.extract(chart_id(picture.id));
    const Display drawn = from_guest(picture.data, json::object());
    if (!chart || !drawn.data.contains("image/png")) return;
    if (display_bytes_ > kMaxDisplayBytes) {
        ++dropped_;
        return;
    }
    auto& [display, place] = chart.mapped();
    const std::string png = display.data["image/png"] = drawn.data.at("image/png");
    display_bytes_ += png.size();
    if (place < pictures_.size()) pictures_[place] = png;
    display.metadata.update(drawn.metadata);
    frontend_.update(display);
}

std::vector<std::string> Relay::take_pictures() {
    std::erase(pictures_, "");
    return std::move(pictures_);
}

void Relay::add_display(const Display& display, bool is_result) {
    before_output();
    ++on_screen_;
    for (const auto& value : display.data) {
        display_bytes_ +=
            value.is_string() ? value.get_ref<const std::string&>().size() : value.dump().size();
    }
    if (display.data.contains("image/png")) pictures_.push_back(display.data.at("image/png"));
    transcribe(display.data.value("text/plain", "") + "\n");
    (is_result ? frontend_.result : frontend_.display)(display);
}

void Relay::finish() {
    for (Channel& channel : channels_) {
        // At a cut, what the masker holds back may be the start of a secret, and stays back.
        if (channel.over <= kTailBytes) channel.pending += channel.masker.feed(channel.tail, true);
    }
    flush(true);
    for (const Channel& channel : channels_) {
        if (channel.over <= kTailBytes) continue;
        frontend_.display(notice(fmt::format(
            "Output was truncated: {} passed the limit of {}, so {} were left out. Its end "
            "follows. "
            "To keep it all, write it to a file.",
            channel.name, human_size(kMaxStreamBytes), human_size(channel.over - kTailBytes))));
        frontend_.stream(channel.name, mask_.apply(channel.tail));
    }
    if (!undrawn_.empty()) {
        frontend_.display(notice(fmt::format(
            "The cell ended with no picture yet for {}, which a report would then leave out. Run "
            "it again to its end.",
            counted(undrawn_.size(), "chart"))));
    }
    if (dropped_ > 0) {
        frontend_.display(notice(fmt::format(
            "Output was truncated: {} left out, past the limit of {} outputs or {} for a cell.",
            counted(dropped_, "output"), kMaxDisplays, human_size(kMaxDisplayBytes))));
    }
}

}  // namespace bancada::output

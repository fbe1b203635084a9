#include "kernel/model/wire.hpp"

#include "base/files.hpp"
#include "base/text.hpp"

namespace bancada::model {
namespace {

using nlohmann::json;

constexpr std::size_t kMaxReplyBytes = MiB;

}  // namespace

const json& member(const json& object, const char* name) {
    static const json nothing;
    return object.contains(name) ? object.at(name) : nothing;
}

std::string text_of(const json& value) {
    return value.is_string() ? value.get<std::string>() : "";
}

std::uint64_t count_of(const json& value) {
    return value.is_number_unsigned() ? value.get<std::uint64_t>() : 0;
}

json parse_shallow(std::string_view text) {
    return json::parse(text, [](int depth, auto, auto&) { return depth < 32; }, false);
}

std::string error_message(std::string_view body) {
    const json parsed = parse_shallow(body);
    const json& error = member(parsed.is_array() && !parsed.empty() ? parsed[0] : parsed, "error");
    const std::string message = text_of(error.is_string() ? error : member(error, "message"));
    return shorten(message.empty() ? trim(body) : message, 500);
}

void ReplyStream::feed(std::string_view bytes) {
    for (const char c : bytes) {
        const bool second_half_of_crlf = std::exchange(after_cr_, c == '\r') && c == '\n';
        if (second_half_of_crlf) continue;
        if (c == '\r' || c == '\n') {
            read_line(std::exchange(line_, ""));
        } else {
            line_ += c;
        }
    }
    if (line_.size() + data_.size() + reply_.text.size() > kMaxReplyBytes) {
        throw Error("ModelError", "The model's reply passed " + human_size(kMaxReplyBytes) +
                                      ", so nothing ran. Ask for less in one cell.");
    }
}

void ReplyStream::read_line(std::string_view line) {
    if (!wire_.sends_events()) return read_event(line);
    if (line.starts_with("data:")) data_ += std::string(line.substr(5)) + "\n";
    if (line.empty()) read_event(std::exchange(data_, ""));
}

void ReplyStream::read_event(std::string_view data) {
    if (trim(data).empty()) return;
    if (trim(data) == "[DONE]") {
        if (reply_.ending == Ending::None) reply_.ending = Ending::Complete;
        return;
    }
    const json event = parse_shallow(data);
    if (!event.is_object() || !member(event, "error").is_null()) {
        throw Error("ModelError", "The model's server broke off: " + error_message(data) +
                                      "\nNothing ran. Run the cell again.");
    }
    wire_.read(event, reply_);
}

Reply ReplyStream::finish() {
    if (!wire_.sends_events() && parse_shallow(line_).is_object()) read_event(line_);
    if (reply_.ending == Ending::None) {
        throw Error("ModelError",
                    "The model's reply stopped before its end, so nothing ran. Run the cell again; "
                    "if it recurs, check that the server streams in this provider's format.");
    }
    return reply_;
}

}  // namespace bancada::model

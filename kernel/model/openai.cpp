#include "kernel/model/openai.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/text.hpp"

namespace bancada::model {
namespace {

using nlohmann::json;
using namespace std::chrono_literals;

constexpr std::size_t kMaxReplyBytes = MiB;
constexpr int kRetries = 2;

/// Providers send null for what they leave out.
json member(const json& object, const char* name) {
    return object.is_object() ? object.value(name, json()) : json();
}

std::string error_message(const json& body, std::string_view raw) {
    const json error = member(body.is_array() && !body.empty() ? body[0] : body, "error");
    const json message = error.is_string() ? error : member(error, "message");
    return shorten(message.is_string() ? message.get<std::string>() : trim(raw), 500);
}

json parse_shallow(std::string_view text) {
    return json::parse(text, [](int depth, auto, auto&) { return depth < 32; }, false);
}

bool worth_retrying(const HttpResponse& response) {
    const long status = response.status;
    return response.retry_after <= 60s &&
           (status == 0 || status == 408 || status == 409 || status == 429 || status >= 500);
}

[[noreturn]] void explain(const Endpoint& endpoint, const HttpResponse& response) {
    const std::string server = endpoint.unix_socket.empty() ? endpoint.base_url : "llama-server";
    if (!response.failure.empty()) {
        throw Error("ModelError",
                    fmt::format("The connection to {} failed ({}). Nothing ran. Check "
                                "the address and the network, then run the cell again.",
                                server, response.failure));
    }
    std::string said = error_message(parse_shallow(response.body), response.body);
    if (const auto at = said.find(endpoint.key);
        endpoint.key.size() > 8 && at != std::string::npos) {
        said.replace(at, endpoint.key.size(), "[key]");
    }
    std::string advice = "Run the cell again, or choose another model with %model.";
    if (response.status == 401 || response.status == 403) {
        advice = "Check the key in " + endpoint.key_variable + ", then restart the kernel.";
    } else if (response.status == 402) {
        advice = "Add credit with the provider, or choose another model with %model.";
    } else if (response.status == 404) {
        advice = "Check the model's name (" + endpoint.model + ") and the base URL.";
    }
    throw Error("ModelError",
                fmt::format("{} answered HTTP {}: {}\n{}", server, response.status, said, advice));
}

}  // namespace

void CompletionStream::feed(std::string_view bytes) {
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

void CompletionStream::read_line(std::string_view line) {
    if (line.starts_with("data:")) data_ += std::string(line.substr(5)) + "\n";
    if (line.empty() && !data_.empty()) read_event(std::exchange(data_, ""));
}

void CompletionStream::read_event(const std::string& data) {
    if (trim(data) == "[DONE]") {
        ended_ = true;
        return;
    }
    const json event = parse_shallow(data);
    if (!event.is_object() || !member(event, "error").is_null()) {
        throw Error("ModelError", "The model's server broke off: " + error_message(event, data) +
                                      "\nNothing ran. Run the cell again.");
    }
    if (const json usage = member(event, "usage"); member(usage, "prompt_tokens").is_number()) {
        reply_.usage = {usage.at("prompt_tokens"), usage.value("completion_tokens", 0U)};
        if (member(usage, "cost").is_number()) reply_.usage.dollars = usage.at("cost");
    }
    const json choices = member(event, "choices");
    if (!choices.is_array() || choices.empty()) return;
    for (const char* field : {"content", "refusal"}) {
        const json text = member(member(choices[0], "delta"), field);
        if (text.is_string()) reply_.text += text.get<std::string>();
    }
    if (const json reason = member(choices[0], "finish_reason"); reason.is_string()) {
        ended_ = true;
        reply_.truncated = reason == "length" || reason == "content_filter";
    }
}

Reply CompletionStream::finish() {
    if (!ended_) {
        throw Error("ModelError",
                    "The model's reply stopped before its end, so nothing ran. Run the cell again; "
                    "if it recurs, check that the server streams OpenAI chat completions.");
    }
    return std::move(reply_);
}

Reply complete(const Endpoint& endpoint, const Conversation& conversation, const Progress& progress,
               const Interrupt& interrupt) {
    json body = endpoint.options;
    body["model"] = endpoint.model;
    body["stream"] = true;
    body["stream_options"] = {{"include_usage", true}};
    for (const auto& message : conversation) {
        body["messages"].push_back({{"role", message.role}, {"content", message.content}});
    }
    HttpRequest request{endpoint.base_url + "/chat/completions",
                        {{"Content-Type", "application/json"}},
                        body.dump(-1, ' ', false, json::error_handler_t::replace),
                        endpoint.unix_socket,
                        // A local model says nothing while it reads the prompt.
                        endpoint.unix_socket.empty() ? 300s : 3600s};
    if (!endpoint.key.empty()) request.headers["Authorization"] = "Bearer " + endpoint.key;

    for (int retries = 0;; ++retries) {
        CompletionStream stream;
        const auto response = send(request, interrupt, [&](long, std::string_view bytes) {
            stream.feed(bytes);
            progress.writing(stream.text());
        });
        if (response.ok()) return stream.finish();
        if (retries == kRetries || !worth_retrying(response)) explain(endpoint, response);
        progress.status("The model's server is busy or out of reach; trying again…");
        interrupt.sleep(response.retry_after > 0s ? response.retry_after : 500ms * (1 << retries));
    }
}

}  // namespace bancada::model

#pragma once

#include <nlohmann/json.hpp>

#include "kernel/model/chat.hpp"
#include "kernel/model/http.hpp"

namespace bancada::model {

/// A server that speaks OpenAI's chat completions.
struct Endpoint {
    std::string base_url;
    std::string model;
    std::string key{};
    std::string key_variable{};  ///< Where the key came from, for errors.
    std::string unix_socket{};
    nlohmann::json options = nlohmann::json::object();  ///< Added to each request.
};

/// Builds a reply from server-sent events that may be cut at any byte.
class CompletionStream {
public:
    /// Throws on an error event, or one past the size limit.
    void feed(std::string_view bytes);
    const std::string& text() const { return reply_.text; }
    /// Throws if the stream stopped before the model did.
    Reply finish();

private:
    void read_line(std::string_view line);
    void read_event(const std::string& data);

    std::string line_, data_;
    bool after_cr_ = false;
    bool ended_ = false;
    Reply reply_;
};

/// One streamed completion. A request that is turned away for now is retried twice.
Reply complete(const Endpoint& endpoint, const Conversation& conversation, const Progress& progress,
               const Interrupt& interrupt);

}  // namespace bancada::model

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace bancada::model {

/// A picture or a PDF.
struct Attachment {
    std::string name;
    std::string media_type;
    std::string base64;
    std::uint64_t most_tokens = 0;   ///< What any provider could charge for it.
    std::uint64_t longest_side = 0;  ///< A picture's, in pixels.

    bool is_pdf() const { return media_type == "application/pdf"; }
};

struct Message {
    std::string role;
    std::string content;
    std::vector<Attachment> attachments{};
    /// The next request may start with all up to here, so a provider should cache that.
    bool ends_prefix = false;
    /// It holds no request and no data, so the embedded model may keep its work on it on disk.
    bool is_fixed = false;
};
using Conversation = std::vector<Message>;

struct Usage {
    std::uint64_t input_tokens = 0;
    std::uint64_t output_tokens = 0;
    std::optional<double> dollars{};  ///< None where the price is unknown.
    /// The parts of `input_tokens` that were read from the provider's cache, and written to it.
    std::uint64_t cache_read = 0, cache_written = 0;
};

inline Usage operator+(const Usage& a, const Usage& b) {
    return {a.input_tokens + b.input_tokens, a.output_tokens + b.output_tokens,
            a.dollars && b.dollars ? std::optional(*a.dollars + *b.dollars) : std::nullopt,
            a.cache_read + b.cache_read, a.cache_written + b.cache_written};
}

/// What one piece of work asked of models.
struct ModelUse {
    std::string model{};  ///< The last one; empty if none was called.
    int attempts = 0;
    Usage usage{0, 0, 0.0};  ///< As providers counted it.
    /// The most that the requests which no provider counted can have taken.
    std::optional<Usage> reserved{};
    int looks = 0;  ///< Replies that were not attempts, since they only looked at the data.
};

enum class Ending { None, Complete, Truncated, Looping, Refused };

struct Reply {
    std::string text;
    Ending ending = Ending::None;
    std::optional<Usage> usage{};  ///< As the server counted it.
    bool thought = false;          ///< The server reported thinking, which `text` does not hold.
    std::size_t thinking_bytes = 0;
    bool limited_by_budget = false;  ///< A cap left it less room than was asked for.

    void add_thinking(std::size_t bytes) {
        thought = thought || bytes > 0;
        thinking_bytes += bytes;
    }
};

/// What the user is told while they wait, and what is kept for %sent.
struct Progress {
    std::function<void(const std::string&)> status = [](auto&) {};
    std::function<void(const std::string&)> notice = [](auto&) {};
    std::function<void(const std::string& text_so_far)> writing = [](auto&) {};
    std::function<void(const std::string& url, const std::string& body)> sending = [](auto&,
                                                                                      auto&) {};
};

}  // namespace bancada::model

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace bancada::model {

struct Message {
    std::string role;
    std::string content;
};
using Conversation = std::vector<Message>;

struct Usage {
    std::uint64_t input_tokens = 0;
    std::uint64_t output_tokens = 0;
    std::optional<double> dollars{};  ///< None where the price is unknown.
};

struct Reply {
    std::string text;
    bool truncated = false;
    Usage usage;
};

/// What the user is told while they wait.
struct Progress {
    std::function<void(const std::string&)> status = [](auto&) {};
    std::function<void(const std::string&)> notice = [](auto&) {};
    std::function<void(const std::string& text_so_far)> writing = [](auto&) {};
};

}  // namespace bancada::model

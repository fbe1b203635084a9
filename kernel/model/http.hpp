#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/interrupt.hpp"

namespace bancada::model {

struct HttpRequest {
    std::string url;
    std::map<std::string, std::string> headers{};
    std::optional<std::string> body{};  ///< Makes it a POST.
    std::string unix_socket{};
    std::chrono::seconds stall_limit{120};
    bool follow_redirects = true;
};

struct HttpResponse {
    long status = 0;
    std::string failure{};  ///< Why the transfer broke, if it did.
    std::string body{};     ///< Bounded; empty if a sink took it.
    std::chrono::seconds retry_after{0};
    bool sent = false;  ///< The request left this machine.
    bool stalled = false;

    bool ok() const { return failure.empty() && status / 100 == 2; }
};

using BodySink = std::function<void(long status, std::string_view bytes)>;

/// Gives a successful response's body to `sink` as it comes. Stops at once when interrupted.
HttpResponse send(const HttpRequest& request, const Interrupt& interrupt,
                  const BodySink& sink = {});

}  // namespace bancada::model

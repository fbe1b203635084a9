#pragma once

#include <functional>
#include <memory>

#include "base/interrupt.hpp"
#include "sandbox/grant.hpp"

namespace bancada::sandbox {

/// A connection from the host to a server, directly or through the user's own proxy.
class Upstream {
public:
    struct Route {
        Destination destination;
        bool tls = false;
        std::string proxy{};
        std::string certificates{};  ///< PEM.
        /// Asked about each address just before it is connected to, unless a proxy does that.
        std::function<bool(const std::string& address)> may_connect;
    };

    /// Throws if it cannot connect.
    Upstream(Route route, const Interrupt& stop);
    Upstream(const Upstream&) = delete;
    Upstream& operator=(const Upstream&) = delete;
    ~Upstream();

    int fd() const { return fd_; }
    /// Neither waits. They give the count of bytes, or nothing once the connection has ended.
    std::optional<std::size_t> send(std::string_view bytes);
    std::optional<std::size_t> receive(char* buffer, std::size_t size);
    void end_sending();

private:
    struct Handles;

    std::unique_ptr<Handles> handles_;
    int fd_ = -1;
};

}  // namespace bancada::sandbox

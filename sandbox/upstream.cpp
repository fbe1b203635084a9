#include "sandbox/upstream.hpp"

#include <curl/curl.h>
#include <netdb.h>

#include <array>

#include "base/curl.hpp"

namespace bancada::sandbox {

struct Upstream::Handles {
    Route route;
    std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi{curl_multi_init(), curl_multi_cleanup};
    std::unique_ptr<CURL, void (*)(CURL*)> easy{curl_easy_init(), curl_easy_cleanup};

    /// libcurl connects the socket to this very address, so no second lookup can change it.
    static curl_socket_t open_socket(void* data, curlsocktype, curl_sockaddr* address) {
        const auto& self = *static_cast<Handles*>(data);
        long to_proxy = 0;
        curl_easy_getinfo(self.easy.get(), CURLINFO_USED_PROXY, &to_proxy);
        std::array<char, NI_MAXHOST> text{};
        getnameinfo(&address->addr, address->addrlen, text.data(), text.size(), nullptr, 0,
                    NI_NUMERICHOST);
        if (to_proxy == 0 && !self.route.may_connect(text.data())) return CURL_SOCKET_BAD;
        return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    }
};

Upstream::Upstream(Route route, const Interrupt& stop)
    : handles_(std::make_unique<Handles>(std::move(route))) {
    const Route& way = handles_->route;
    CURL* easy = handles_->easy.get();
    const std::string url = (way.tls ? "https://" : "http://") + way.destination.authority();
    curl_easy_setopt(easy, CURLOPT_URL, url.c_str());
    curl_easy_setopt(easy, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    curl_easy_setopt(easy, CURLOPT_HTTPPROXYTUNNEL, 1L);
    curl_easy_setopt(easy, CURLOPT_PROXY, way.proxy.c_str());
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, 30L);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);  // do not wait for a name lookup
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, Handles::open_socket);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, handles_.get());
    curl_blob trusted{handles_->route.certificates.data(), way.certificates.size(),
                      CURL_BLOB_NOCOPY};
    if (trusted.len > 0) {
        curl_easy_setopt(easy, CURLOPT_CAINFO_BLOB, &trusted);
        curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO_BLOB, &trusted);
    }

    const CURLcode code = perform(handles_->multi.get(), easy, stop);
    if (code != CURLE_OK) throw Error("ConnectionError", curl_easy_strerror(code));
    curl_easy_getinfo(easy, CURLINFO_ACTIVESOCKET, &fd_);
}

Upstream::~Upstream() = default;

std::optional<std::size_t> Upstream::send(std::string_view bytes) {
    std::size_t count = 0;
    const CURLcode code = curl_easy_send(handles_->easy.get(), bytes.data(), bytes.size(), &count);
    return code == CURLE_OK || code == CURLE_AGAIN ? std::optional(count) : std::nullopt;
}

std::optional<std::size_t> Upstream::receive(char* buffer, std::size_t size) {
    std::size_t count = 0;
    const CURLcode code = curl_easy_recv(handles_->easy.get(), buffer, size, &count);
    return code == CURLE_AGAIN || (code == CURLE_OK && count > 0) ? std::optional(count)
                                                                  : std::nullopt;
}

void Upstream::end_sending() {
    if (!handles_->route.tls) shutdown(fd_, SHUT_WR);
}

}  // namespace bancada::sandbox

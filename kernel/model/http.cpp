#include "kernel/model/http.hpp"

#include <cpr/session.h>

#include "base/curl.hpp"
#include "base/files.hpp"
#include "kernel/settings/settings.hpp"

namespace bancada::model {
namespace {

constexpr std::size_t kMaxKeptBody = 16 * MiB;

}  // namespace

HttpResponse send(const HttpRequest& request, const Interrupt& interrupt, const BodySink& sink) {
    cpr::Session session;
    CURL* handle = session.GetCurlHolder()->handle;
    HttpResponse response;
    std::exception_ptr sink_failure;

    session.SetUrl(request.url);
    session.SetUserAgent("bancada/" + version());
    session.SetHeader(cpr::Header(request.headers.begin(), request.headers.end()));
    session.SetConnectTimeout(cpr::ConnectTimeout(std::chrono::seconds(20)));
    session.SetRedirect(cpr::Redirect(request.follow_redirects));
    session.SetLowSpeed({1, request.stall_limit});
    session.SetWriteCallback(cpr::WriteCallback([&](std::string_view bytes, intptr_t) {
        curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &response.status);
        try {
            if (sink && response.ok()) {
                sink(response.status, bytes);
            } else {
                response.body += bytes;
            }
        } catch (...) {
            sink_failure = std::current_exception();  // it must not cross libcurl's C frames
        }
        return !sink_failure && response.body.size() <= kMaxKeptBody;
    }));
    if (request.body) {
        session.SetBody(cpr::Body(*request.body));
        session.PreparePost();
    } else {
        session.PrepareGet();
    }
    if (!request.unix_socket.empty()) {
        curl_easy_setopt(handle, CURLOPT_UNIX_SOCKET_PATH, request.unix_socket.c_str());
        curl_easy_setopt(handle, CURLOPT_NOPROXY, "*");
    }
    if (const auto bundle = certificate_file(); !bundle.empty()) {
        curl_easy_setopt(handle, CURLOPT_CAINFO, bundle.c_str());
    }
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);  // do not wait for a name lookup

    const std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi(curl_multi_init(),
                                                              curl_multi_cleanup);
    const CURLcode code = perform(multi.get(), handle, interrupt);
    curl_multi_remove_handle(multi.get(), handle);
    interrupt.throw_if_requested();
    if (sink_failure) std::rethrow_exception(sink_failure);
    if (code != CURLE_OK) response.failure = curl_easy_strerror(code);
    long request_bytes = 0;
    curl_easy_getinfo(handle, CURLINFO_REQUEST_SIZE, &request_bytes);
    response.sent = request_bytes > 0;
    response.stalled = response.sent && code == CURLE_OPERATION_TIMEDOUT;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &retry_after);
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &response.status);
    response.retry_after = std::chrono::seconds(retry_after);
    return response;
}

}  // namespace bancada::model

#include "sandbox/fill_secrets.hpp"

#include <nlohmann/json.hpp>

#include "base/bytes.hpp"
#include "base/text.hpp"

namespace bancada::sandbox {
namespace {

/// Whether there was any.
bool replace_all(std::string& text, const std::string& placeholder, const std::string& value) {
    // A value may be 16 kB, so one request could otherwise fill the kernel's memory.
    constexpr int kMaxUses = 100;
    int uses = 0;
    for (auto at = text.find(placeholder); at != std::string::npos;
         at = text.find(placeholder, at + value.size())) {
        if (++uses > kMaxUses) throw Refusal{400, "A request has the same secret too many times."};
        text.replace(at, placeholder.size(), value);
    }
    return uses > 0;
}

bool fill_target(std::string& target, const std::string& placeholder, const std::string& value) {
    const auto query_start = std::min(target.find('?'), target.size());
    std::string path = target.substr(0, query_start), query = target.substr(query_start);
    const bool in_path = replace_all(path, placeholder, percent_encoded(value, "-._~/:@="));
    const bool in_query = replace_all(query, placeholder, percent_encoded(value));
    target = path + query;
    return in_path || in_query;
}

bool fill_header(Header& header, const BoundSecret& secret) {
    constexpr std::string_view kBasic = "basic ";
    const std::string placeholder = placeholder_for(secret.name);
    if (lower(header.value).starts_with(kBasic)) {
        auto credentials = from_base64(header.value.substr(kBasic.size()));
        if (credentials && replace_all(*credentials, placeholder, secret.value)) {
            header.value = "Basic " + to_base64(*credentials);
            return true;
        }
    }
    if (!replace_all(header.value, placeholder, secret.value)) return false;
    if (secret.value.find_first_of("\r\n") != std::string::npos)
        throw Refusal{400, secret.name + " has a line break, so it cannot go into a header."};
    return true;
}

std::string escaped_for_body(const std::string& value, const Headers& headers) {
    const std::string header = lower(find_header(headers, "content-type").value_or(""));
    const std::string_view type = trim(split(header, ';')[0]);
    if (type == "application/x-www-form-urlencoded") return percent_encoded(value);
    if (type != "application/json" && !type.ends_with("+json")) return value;
    const std::string quoted =
        nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    return quoted.substr(1, quoted.size() - 2);
}

/// The line that would keep the secret's bindings, and add `more`.
std::string bind_line(const BoundSecret& secret, const std::string& more) {
    std::string line = "%secret bind " + secret.name;
    for (const Binding& binding : secret.bindings) line += " " + binding.text();
    return line + " " + more + (secret.in_body ? " --body" : "");
}

bool fill_body(HttpRequest& request, const BoundSecret& secret) {
    const std::string placeholder = placeholder_for(secret.name);
    if (request.body.find(placeholder) == std::string::npos) return false;
    if (!secret.in_body) {
        throw Refusal{403, secret.name +
                               " is not put into a request's body, which the host may store or "
                               "publish. If this API needs it there, run: " +
                               bind_line(secret, "--body")};
    }
    if (!request.body_is_whole)
        throw Refusal{413, "The request's body is too large for " + secret.name + " to go in it."};
    return replace_all(request.body, placeholder, escaped_for_body(secret.value, request.headers));
}

}  // namespace

void fill_secrets(HttpRequest& request, const Destination& destination, bool tls,
                  const std::vector<BoundSecret>& secrets) {
    for (const BoundSecret& secret : secrets) {
        bool is_bound = false, may_go = false;
        for (const Binding& binding : secret.bindings) {
            if (!covers(binding.destination, destination)) continue;
            is_bound = true;
            may_go = may_go || tls || binding.cleartext;
        }
        if (!is_bound) continue;
        bool used = fill_target(request.target, placeholder_for(secret.name), secret.value);
        for (Header& header : request.headers) used = fill_header(header, secret) || used;
        used = fill_body(request, secret) || used;
        if (!used || may_go) continue;
        throw Refusal{403, secret.name +
                               " is not sent unencrypted. Use https://, or if the host has no "
                               "TLS, run: " +
                               bind_line(secret, "http://" + grant_for(destination))};
    }
}

}  // namespace bancada::sandbox

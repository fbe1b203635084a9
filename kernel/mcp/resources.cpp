#include "kernel/mcp/resources.hpp"

#include "base/bytes.hpp"
#include "base/curl.hpp"
#include "base/text.hpp"

namespace bancada::mcp {
namespace {

const std::string kUriPrefix = "bancada://workspace/";
constexpr std::size_t kResourcesInAPage = 500, kMaxResourceBytes = 10'000'000;

/// Empty if it is not known. A page or an SVG is given as text, since a client might run its
/// script.
std::string type_of_file(const std::string& path) {
    static const std::map<std::string, std::string> types{
        {".csv", "text/csv"},     {".gif", "image/gif"},       {".html", "text/plain"},
        {".jpeg", "image/jpeg"},  {".jpg", "image/jpeg"},      {".json", "application/json"},
        {".md", "text/markdown"}, {".pdf", "application/pdf"}, {".png", "image/png"},
        {".svg", "text/plain"},   {".txt", "text/plain"},      {".webp", "image/webp"}};
    const auto found = types.find(fs::path(lower(path)).extension());
    return found == types.end() ? "" : found->second;
}

}  // namespace

json resource_for(const std::string& path) {
    json resource{{"uri", kUriPrefix + percent_encoded(path, "-._~/")}, {"name", path}};
    if (const std::string type = type_of_file(path); !type.empty()) resource["mimeType"] = type;
    return resource;
}

bool is_text(const std::string& bytes) try {
    return bytes.find('\0') == std::string::npos && !json(bytes).dump().empty();
} catch (const json::type_error&) {
    return false;
}

json list_resource_templates() {
    const json file{{"uriTemplate", kUriPrefix + "{+path}"}, {"name", "A file in the workspace"}};
    return {{"resourceTemplates", json::array({file})}};
}

json list_resources(session::Agent& agent, const Request& request) {
    json result{{"resources", json::array()}};
    const json& cursor = member(request.params, "cursor");
    const std::string first = cursor.is_string() ? from_hex(cursor) : "";
    if (!cursor.is_null() && first.empty())
        throw RpcError(RpcError::InvalidParams, "That cursor is not one of this server's.");
    if (!agent.sees_results()) return result;
    for (const auto& [path, size] : agent.files()) {
        if (path < first) continue;
        if (result["resources"].size() == kResourcesInAPage) {
            result["nextCursor"] = to_hex(path);
            break;
        }
        result["resources"].emplace_back(resource_for(path))["size"] = size.value_or(0);
    }
    return result;
}

json read_resource(session::Agent& agent, const Request& request) try {
    const json& uri = member(request.params, "uri");
    if (!uri.is_string()) throw RpcError(RpcError::InvalidParams, "resources/read needs a uri.");
    if (!uri.get_ref<const std::string&>().starts_with(kUriPrefix))
        throw Error("FileNotFoundError", "Every resource starts with " + kUriPrefix + ".");
    const std::string path = percent_decoded(uri.get<std::string>().substr(kUriPrefix.size()));
    const auto [bytes, size] = agent.read_file(path, 0, kMaxResourceBytes);
    if (size > kMaxResourceBytes) {
        throw Error("UsageError", "A resource holds at most " + human_size(kMaxResourceBytes) +
                                      ". Read it in parts, with read_file.");
    }
    const bool as_text = is_text(bytes);
    const std::string type = type_of_file(path);
    const json contents{{"uri", uri},
                        {"mimeType", !type.empty() ? type
                                     : as_text     ? "text/plain"
                                                   : "application/octet-stream"},
                        {as_text ? "text" : "blob", as_text ? bytes : to_base64(bytes)}};
    return {{"contents", json::array({contents})}};
} catch (const Error& error) {
    const bool is_missing = error.name() == std::string_view("FileNotFoundError");
    throw RpcError(is_missing && !request.client.is_stateless() ? RpcError::ResourceNotFound
                                                                : RpcError::InvalidParams,
                   error.what());
}

}  // namespace bancada::mcp

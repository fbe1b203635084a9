#include "kernel/model/hub.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "kernel/model/http.hpp"

namespace bancada::model {
namespace {

HttpRequest hub_request(const std::string& path) {
    HttpRequest request{environment("HF_ENDPOINT", "https://huggingface.co")};
    if (request.url.ends_with('/')) request.url.pop_back();
    request.url += path;
    if (const auto token = environment("HF_TOKEN"); !token.empty()) {
        request.headers["Authorization"] = "Bearer " + token;
    }
    return request;
}

std::string reason(const HttpResponse& response) {
    return response.failure.empty() ? fmt::format("HTTP {}", response.status) : response.failure;
}

bool is_plain_name(const std::string& name) {
    return !name.starts_with('.') && std::ranges::all_of(name, [](char c) {
        return is_word_byte(c) || c == '.' || c == '-';
    });
}

}  // namespace

std::vector<HubFile> list_repository(const std::string& repository, const Interrupt& interrupt) {
    const auto response = send(hub_request("/api/models/" + repository + "/tree/main"), interrupt);
    if (!response.ok()) throw NotServed(reason(response), response.status != 0);
    std::vector<HubFile> files;
    try {
        for (const auto& entry : nlohmann::json::parse(response.body)) {
            if (entry.at("type") != "file" || !is_plain_name(entry.at("path"))) continue;
            files.push_back({repository, entry.at("path"), entry.at("size"),
                             entry.contains("lfs") ? entry["lfs"].value("oid", "") : ""});
        }
    } catch (const nlohmann::json::exception&) {
        throw NotServed("its answer is not a list of files");
    }
    return files;
}

void download(const HubFile& file, const fs::path& folder, const Progress& progress,
              const Interrupt& interrupt) {
    if (fs::exists(folder / file.name)) return;
    const fs::path partial = folder / (file.name + ".part");
    const Fd output = open_file(partial, O_WRONLY | O_CREAT | O_APPEND, 0644);
    std::uint64_t have = fs::file_size(partial);
    if (have < file.size) {
        auto request = hub_request("/" + file.repository + "/resolve/main/" + file.name);
        if (have > 0) request.headers["Range"] = fmt::format("bytes={}-", have);
        bool first = true;
        const auto response = send(request, interrupt, [&](long status, std::string_view bytes) {
            if (std::exchange(first, false) && status != 206) {
                have = 0;
                fs::resize_file(partial, 0);  // the server sends it from the start
            }
            have += bytes.size();
            if (have > file.size) throw NotServed("it sent too many bytes");
            write_all(output.get(), bytes);
            progress.status(fmt::format("Downloading {}: {} of {} ({}%)", file.repository,
                                        human_size(have), human_size(file.size),
                                        have * 100 / file.size));
        });
        if (response.status >= 400) throw NotServed(reason(response));
        if (!response.ok()) {
            throw Error("ModelError", fmt::format("The download of {} broke off ({}). Run the cell "
                                                  "again to go on from where it stopped.",
                                                  file.repository, reason(response)));
        }
    }
    progress.status("Checking " + file.name + "…");
    if (have != file.size ||
        (!file.sha256.empty() && sha256_hex_of_file(partial, interrupt) != file.sha256)) {
        fs::remove(partial);
        throw Error("ModelError", file.name + " from " + file.repository +
                                      " does not match its checksum. Run the cell again to "
                                      "download it anew.");
    }
    fsync(output.get());
    fs::rename(partial, folder / file.name);
}

}  // namespace bancada::model

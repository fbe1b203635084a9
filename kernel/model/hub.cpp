#include "kernel/model/hub.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/bytes.hpp"
#include "base/text.hpp"

namespace bancada::model {
namespace {

constexpr int kHubRetries = 3;
constexpr std::chrono::milliseconds kFirstHubWait{500};
constexpr std::chrono::seconds kLongestHubWait{60};

std::string reason(const HttpResponse& response) {
    return response.failure.empty() ? fmt::format("HTTP {}", response.status) : response.failure;
}

bool is_plain_name(const std::string& name) {
    return !name.starts_with('.') && std::ranges::all_of(name, [](char c) {
        return is_word_byte(c) || c == '.' || c == '-';
    });
}

}  // namespace

Hub::Hub(const Progress& progress, const Interrupt& interrupt)
    : progress_(progress),
      interrupt_(interrupt),
      url_(environment("HF_ENDPOINT", "https://huggingface.co")),
      token_(trim(environment("HF_TOKEN"))) {
    if (url_.ends_with('/')) url_.pop_back();
}

HttpResponse Hub::get(const std::string& path, std::uint64_t from_byte, const BodySink& sink) {
    HttpRequest request{url_ + path};
    if (from_byte > 0) request.headers["Range"] = fmt::format("bytes={}-", from_byte);
    if (!token_.empty()) request.headers["Authorization"] = "Bearer " + token_;
    for (int retries = 0;;) {
        HttpResponse response = send(request, interrupt_, sink);
        if (response.status < 400) return response;
        if (response.status == 401 && request.headers.erase("Authorization") > 0) {
            token_.clear();
            progress_.notice(
                "The model hub refused HF_TOKEN, so it was asked without it, which is enough for "
                "public models. Renew that token, or unset it.");
        } else if (response.busy() && retries < kHubRetries &&
                   response.retry_after <= kLongestHubWait) {
            progress_.status("The model hub is busy; trying again…");
            interrupt_.sleep(std::max<std::chrono::milliseconds>(response.retry_after,
                                                                 kFirstHubWait * (1 << retries++)));
        } else {
            throw NotServed(reason(response), !response.busy());
        }
    }
}

std::vector<HubFile> Hub::list(const std::string& repository) {
    const auto response = get("/api/models/" + repository + "/tree/main");
    if (!response.ok()) throw NotServed(reason(response), false);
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

void Hub::download(const HubFile& file, const fs::path& folder) {
    if (fs::exists(folder / file.name)) return;
    const fs::path partial = folder / (file.name + ".part");
    const Fd output = open_file(partial, O_WRONLY | O_CREAT | O_APPEND, 0644);
    std::uint64_t have = fs::file_size(partial);
    if (have < file.size) {
        const std::string path = "/" + file.repository + "/resolve/main/" + file.name;
        bool first = true;
        std::chrono::steady_clock::time_point next_report;
        const auto response = get(path, have, [&](long status, std::string_view bytes) {
            if (std::exchange(first, false) && status != 206) {
                have = 0;
                fs::resize_file(partial, 0);  // the server sends it from the start
            }
            have += bytes.size();
            if (have > file.size) throw NotServed("it sent too many bytes");
            write_all(output.get(), bytes);
            const auto now = std::chrono::steady_clock::now();
            if (now < next_report) return;
            next_report = now + std::chrono::seconds(1);  // in a log, each report is a line
            progress_.status(fmt::format("Downloading {}: {} of {} ({}%)", file.repository,
                                         human_size(have), human_size(file.size),
                                         have * 100 / file.size));
        });
        if (!response.ok()) {
            throw Error("ModelError", fmt::format("The download of {} broke off ({}). Run the cell "
                                                  "again to go on from where it stopped.",
                                                  file.repository, reason(response)));
        }
    }
    progress_.status("Checking " + file.name + "…");
    if (have != file.size ||
        (!file.sha256.empty() && sha256_hex_of_file(partial, interrupt_) != file.sha256)) {
        fs::remove(partial);
        throw Error("ModelError", file.name + " from " + file.repository +
                                      " does not match its checksum. Run the cell again to "
                                      "download it anew.");
    }
    fsync(output.get());
    fs::rename(partial, folder / file.name);
}

}  // namespace bancada::model

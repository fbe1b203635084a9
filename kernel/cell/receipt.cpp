#include "kernel/cell/receipt.hpp"

#include <fmt/ranges.h>

#include "kernel/cell/lock.hpp"
#include "kernel/output/views.hpp"

namespace bancada::cell {
namespace {

using nlohmann::json;

constexpr std::size_t kMaxListed = 100;

json first_of(const std::vector<std::string>& paths) {
    return std::vector(paths.begin(),
                       paths.begin() + std::min<long>(std::ssize(paths), kMaxListed));
}

std::string cost_text(const std::optional<double>& dollars) {
    if (!dollars) return "cost unknown";
    return *dollars == 0 ? "free" : fmt::format("${:.4f}", *dollars);
}

}  // namespace

void Receipt::add(const sandbox::Traffic& more, const output::Mask& mask) {
    for (const auto& [host, bytes] : more.reached) {
        auto& total = hosts[mask.apply(host)];
        total.sent += bytes.sent;
        total.received += bytes.received;
    }
    for (const auto& [grant, name] : more.blocked) blocked.insert(mask.apply(grant));
}

output::Display Receipt::display() const {
    const double seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
    std::vector<std::string> parts;
    if (!written_by.empty()) {
        parts.push_back(written_by == kPinned ? "replayed (pinned)"
                                              : "replayed (written by " + written_by + ")");
    } else if (!model.empty()) {
        parts.push_back(model);
        if (attempts > 1) parts.push_back(counted(attempts, "attempt"));
        parts.push_back(fmt::format("{} + {} tokens", usage.input_tokens, usage.output_tokens));
        parts.push_back(cost_text(usage.dollars));
    } else {
        parts.push_back(language.empty() ? "nothing ran" : language);
    }
    parts.push_back(seconds < 1 ? fmt::format("{:.0f} ms", seconds * 1000)
                                : fmt::format("{:.1f} s", seconds));
    const auto add_files = [&](const char* verb, const std::vector<std::string>& paths) {
        if (!paths.empty()) parts.push_back(verb + shorten(listed(paths, 3), 200));
    };
    add_files("imported ", imported);
    add_files("wrote ", changed);
    add_files("removed ", removed);
    add_files("discarded changes to ", discarded);
    if (changed.empty() && removed.empty()) {
        parts.emplace_back(failed ? "files and variables unchanged" : "no files changed");
    }
    std::vector<std::string> reached;
    json traffic = json::array();
    for (const auto& [host, bytes] : hosts) {
        reached.push_back(fmt::format("{} ({} out, {} in)", host, human_size(bytes.sent),
                                      human_size(bytes.received)));
        traffic.push_back({{"host", host}, {"sent", bytes.sent}, {"received", bytes.received}});
    }
    parts.push_back(reached.empty() ? "no network" : "reached " + listed(reached, 3));
    add_files("blocked ", {blocked.begin(), blocked.end()});

    auto line = output::aside("receipt", fmt::format("{}", fmt::join(parts, " · ")));
    line.metadata["bancada"] = {
        {"model", model.empty() ? json() : json(model)},
        {"replayed", !written_by.empty()},
        {"written_by", written_by.empty() ? json() : json(written_by)},
        {"language", language},
        {"attempts", attempts},
        {"tokens", {{"input", usage.input_tokens}, {"output", usage.output_tokens}}},
        {"cost", usage.dollars ? json(*usage.dollars) : json()},
        {"seconds", seconds},
        {"files",
         {{"imported", first_of(imported)},
          {"changed", first_of(changed)},
          {"removed", first_of(removed)},
          {"discarded", first_of(discarded)}}},
        {"hosts", std::move(traffic)},
        {"blocked", blocked}};
    return line;
}

}  // namespace bancada::cell

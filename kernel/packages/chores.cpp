#include "kernel/packages/chores.hpp"

#include "base/bytes.hpp"
#include "base/curl.hpp"
#include "base/text.hpp"

namespace bancada::packages {
namespace {

constexpr std::size_t kKeptLogBytes = 2500;
constexpr std::uint64_t kMaxPackageFiles = 1'000'000;

}  // namespace

std::string trusted_certificates(const std::string& more) {
    std::string certificates;
    for (const auto& file : {certificate_file(), more}) {
        const std::string text = fs::is_regular_file(file) ? read_file(file) : "";
        // Only certificates: such a file may hold a client's private key too.
        constexpr std::string_view begin = "-----BEGIN CERTIFICATE-----",
                                   end = "-----END CERTIFICATE-----";
        for (auto at = text.find(begin); at != std::string::npos; at = text.find(begin, at + 1)) {
            const auto last = text.find(end, at);
            if (last != std::string::npos)
                certificates += text.substr(at, last + end.size() - at) + "\n";
        }
    }
    return certificates;
}

Chores::Chores(const Settings& settings, const workspace::MemoryFolder& memory,
               const Interrupt& interrupt)
    : settings_(settings), interrupt_(interrupt), scratch_(memory.make("chores")) {}

ChoreResult Chores::run(const Chore& chore) const {
    const OwnedFolder empty(scratch_ / random_hex(6));
    const auto or_empty = [&](const fs::path& folder) {
        return fs::is_directory(folder) ? folder : empty.path();
    };
    const sandbox::Mounts mounts{share_folder() / "guest", empty.path(),
                                 or_empty(chore.current),  empty.path(),
                                 or_empty(chore.draft),    chore.attached};
    sandbox::Policy policy{
        settings_.limits, {}, chore.grants, trusted_certificates(chore.certificate_file)};
    for (const auto& folder : {mounts.packages, empty.path()}) {
        policy.rooms.push_back(
            {folder, {settings_.package_bytes, kMaxPackageFiles}, {}, "package_megabytes"});
    }
    ChoreResult outcome;
    sandbox::Listener listener;
    listener.text = [&](sandbox::Stream, std::string_view text) {
        std::string& log = outcome.log.append(text);
        if (log.size() > kKeptLogBytes)
            log.erase(0,
                      std::min(log.find('\n', log.size() - kKeptLogBytes), log.size() - 200) + 1);
    };
    listener.tick = [&] { chore.progress(outcome.log); };
    listener.traffic = [&](sandbox::Traffic traffic) { outcome.traffic = std::move(traffic); };

    sandbox::Factory factory({share_folder() / "image.yml", settings_.cache, scratch_, mounts});
    const auto container = factory.start(mounts, sandbox::Preload::Installer, interrupt_);
    nlohmann::json done = sandbox::run_job(*container, chore.job, policy, listener, interrupt_);
    outcome.result = std::move(done["result"]);
    if (outcome.result.is_null()) {
        outcome.problem = done["problem"].is_string()
                              ? shorten(done["problem"].get<std::string>(), 2000)
                              : "It gave no result.";
    }
    return outcome;
}

}  // namespace bancada::packages

#include "kernel/settings/settings.hpp"

#include <fmt/format.h>

#include <toml++/toml.h>
#include <charconv>
#include <set>

#include "base/text.hpp"

namespace bancada {
namespace {

constexpr std::int64_t kFormatVersion = 1;

fs::path xdg_folder(const std::string& variable, const char* under_home) {
    const fs::path home = environment("HOME", "/");
    return fs::absolute(environment(variable, home / under_home)) / "bancada";
}

/// Each setting `name` is BANCADA_NAME in the environment, else `name` in the file.
class Source {
public:
    explicit Source(fs::path file) : file_(std::move(file)) {
        if (!fs::exists(file_)) return;
        try {
            table_ = toml::parse(read_file(file_));
        } catch (const toml::parse_error& error) {
            fail(fmt::format("{}, line {}: {}", file_.string(), error.source().begin.line,
                             error.description()));
        }
        if (table_["version"].value_or(kFormatVersion) > kFormatVersion) {
            throw Error("ConfigError", file_.string() + " is for a newer bancada. Upgrade it.");
        }
    }

    std::string text(const std::string& name, const std::string& fallback) {
        known_.insert(name);
        std::string in_file = fallback;
        if (const auto node = table_[name]) {
            std::ostringstream written;
            written << node;
            in_file = node.value_or(written.str());
        }
        return std::string(trim(environment(variable(name), in_file)));
    }

    std::int64_t number(const std::string& name, std::uint64_t fallback, std::int64_t least,
                        std::int64_t most) {
        const std::string value = text(name, std::to_string(fallback));
        std::int64_t parsed = 0;
        const auto [end, error] =
            std::from_chars(value.data(), value.data() + value.size(), parsed);
        if (error != std::errc() || *end != '\0' || parsed < least || parsed > most) {
            reject(name, value, fmt::format("a whole number from {} to {}", least, most));
        }
        return parsed;
    }

    bool flag(const std::string& name, bool fallback) {
        const std::string value = lower(text(name, fallback ? "1" : "0"));
        if (value == "1" || value == "true" || value == "yes") return true;
        if (value != "0" && value != "false" && value != "no") reject(name, value, "true or false");
        return false;
    }

    void reject_unknown() const {
        for (const auto& [name, value] : table_) {
            if (name == "version" || known_.contains(std::string(name))) continue;
            fail(fmt::format("{} sets \"{}\", which is not a setting (there are {})",
                             file_.string(), name.str(),
                             listed({known_.begin(), known_.end()}, known_.size())));
        }
    }

private:
    static std::string variable(const std::string& name) {
        std::string upper = "BANCADA_" + name;
        for (char& c : upper) c = static_cast<char>(std::toupper(c));
        return upper;
    }

    [[noreturn]] static void fail(const std::string& problem) {
        throw Error("ConfigError", problem + ". Correct it and try again.");
    }

    [[noreturn]] void reject(const std::string& name, const std::string& value,
                             const std::string& expected) const {
        const bool from_file = environment(variable(name)).empty();
        fail(fmt::format("{} is \"{}\" but must be {}",
                         from_file ? name + " in " + file_.string() : variable(name), value,
                         expected));
    }

    fs::path file_;
    toml::table table_;
    std::set<std::string> known_;
};

}  // namespace

Settings load_settings() {
    const std::string home = environment("BANCADA_HOME");
    const fs::path config =
        home.empty() ? xdg_folder("XDG_CONFIG_HOME", ".config") : fs::path(home);
    const fs::path data = home.empty() ? xdg_folder("XDG_DATA_HOME", ".local/share") : config;
    constexpr std::int64_t kMega = 1'000'000, kGiga = 1'000'000'000;

    Source source(config / "config.toml");
    Settings settings;
    settings.cache = xdg_folder("XDG_CACHE_HOME", ".cache");
    settings.runtime = fs::absolute(source.text("runtime_dir", "/dev/shm"));
    const std::string key_file = expand_home(source.text("key_file", ""));
    settings.key = {fs::absolute(key_file.empty() ? data / "key" : fs::path(key_file)),
                    source.flag("keyring", true) && key_file.empty(),
                    environment("BANCADA_PASSPHRASE")};
    settings.vault_file = fs::absolute(data / "vault");
    settings.workspace = source.text("workspace", settings.workspace);
    settings.model = source.text("model", settings.model);
    settings.llama_server = source.text("llama_server", "");
    settings.frozen = source.flag("frozen", settings.frozen);
    settings.checkpoints = source.flag("checkpoints", settings.checkpoints);
    settings.time_limit =
        std::chrono::seconds(source.number("time_limit", settings.time_limit.count(), 1, kMega));
    settings.pool.size = source.number("pool_size", settings.pool.size, 0, 16);
    settings.pool.shrink_after = std::chrono::seconds(
        source.number("pool_idle_seconds", settings.pool.shrink_after.count(), 1, kMega));
    settings.quota.bytes =
        source.number("workspace_megabytes", settings.quota.bytes / kMega, 1, kGiga) * kMega;
    settings.quota.files = source.number("workspace_files", settings.quota.files, 1, kGiga);
    source.reject_unknown();
    return settings;
}

fs::path share_folder() {
    static const fs::path folder =
        fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/bancada";
    return folder;
}

std::string version() {
    return BANCADA_VERSION;
}

}  // namespace bancada

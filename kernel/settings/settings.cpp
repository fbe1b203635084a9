#include "kernel/settings/settings.hpp"

#include <fmt/format.h>

#include <toml++/toml.h>
#include <charconv>
#include <set>

#include "base/conda.hpp"
#include "base/text.hpp"
#include "kernel/settings/team_policy.hpp"

namespace bancada {
namespace {

constexpr std::int64_t kFormatVersion = 1;
constexpr std::int64_t kMega = 1'000'000, kGiga = 1'000'000'000;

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
        if (const auto node = table_[name]; node && !team_policy().fixes(name)) {
            std::ostringstream written;
            written << node;
            in_file = node.value_or(written.str());
        }
        return std::string(trim(environment(variable_for(name), in_file)));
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
        return within_policy(name, parsed);
    }

    /// A setting in megabytes.
    std::uint64_t bytes(const std::string& name, std::uint64_t fallback, std::int64_t least = 1) {
        return number(name, fallback / kMega, least, kGiga) * kMega;
    }

    /// The first is the default.
    std::string choice(const std::string& name, const std::vector<std::string>& choices) {
        std::string value = lower(text(name, choices[0]));
        if (std::ranges::count(choices, value) == 0)
            reject(name, value, "one of " + listed(choices));
        return value;
    }

    double dollars(const std::string& name, double fallback) {
        const std::string value = text(name, fmt::format("{}", fallback));
        const auto amount = parse_amount(value);
        if (!amount) reject(name, value, "an amount of dollars, such as 2.50");
        return within_policy(name, *amount);
    }

    /// An array in the file, or words between commas or spaces.
    std::vector<std::string> words(const std::string& name) {
        std::string value = text(name, "");
        if (const auto* list = table_[name].as_array();
            list && environment(variable_for(name)).empty() && !team_policy().fixes(name)) {
            value.clear();
            for (const auto& item : *list) value += item.value_or(std::string("?")) + " ";
        }
        std::ranges::replace(value, ',', ' ');
        std::vector<std::string> found;
        for (const auto word : split(value, ' ')) {
            if (!word.empty()) found.emplace_back(word);
        }
        return found;
    }

    std::vector<sandbox::Grant> hosts(const std::string& name) {
        std::vector<sandbox::Grant> grants;
        for (const auto& word : words(name)) {
            try {
                grants.push_back(sandbox::parse_grant(word));
            } catch (const Error&) {
                reject(name, word, "a list of hosts, such as api.example.com");
            }
        }
        return grants;
    }

    bool flag(const std::string& name, bool fallback) {
        const std::string value = lower(text(name, fallback ? "1" : "0"));
        if (value == "1" || value == "true" || value == "yes") return true;
        if (value != "0" && value != "false" && value != "no") reject(name, value, "true or false");
        return false;
    }

    void reject_unknown() const {
        const TeamPolicy& policy = team_policy();
        for (const auto& [name, amount] : policy.most) {
            if (!amounts_.contains(name))
                fail(policy.file.string() + " limits " + name + ", which is no amount");
        }
        for (const auto& [name, value] : policy.settings) {
            if (!known_.contains(name))
                fail(policy.file.string() + " sets " + name + ", which is no setting");
        }
        for (const auto& [name, value] : table_) {
            if (name == "version" || known_.contains(std::string(name))) continue;
            fail(fmt::format("{} sets \"{}\", which is not a setting (there are {})",
                             file_.string(), name.str(),
                             listed({known_.begin(), known_.end()}, known_.size())));
        }
    }

private:
    template <typename Number>
    Number within_policy(const std::string& name, Number amount) {
        amounts_.insert(name);
        const auto& most = team_policy().most;
        return most.contains(name)
                   ? static_cast<Number>(std::min(static_cast<double>(amount), most.at(name)))
                   : amount;
    }

    [[noreturn]] static void fail(const std::string& problem) {
        throw Error("ConfigError", problem + ". Correct it and try again.");
    }

    [[noreturn]] void reject(const std::string& name, const std::string& value,
                             const std::string& expected) const {
        const bool from_file = environment(variable_for(name)).empty();
        fail(fmt::format("{} is \"{}\" but must be {}",
                         from_file ? name + " in " + file_.string() : variable_for(name), value,
                         expected));
    }

    fs::path file_;
    toml::table table_;
    std::set<std::string> known_, amounts_;
};

void read_model_settings(Source& source, Settings& settings) {
    settings.model = source.text("model", settings.model);
    settings.auto_models = source.words("auto_models");
    settings.privacy = source.choice("privacy", kPrivacyLevels);
    for (auto [period, cap] :
         {std::pair{"cell", &settings.caps.cell}, {"day", &settings.caps.day}}) {
        cap->dollars = source.dollars(period + std::string("_dollars"), cap->dollars);
        cap->tokens = source.number(period + std::string("_tokens"), cap->tokens, 0, kGiga * 1000);
    }
    settings.attempts = static_cast<int>(source.number("attempts", settings.attempts, 1, 10));
    settings.reply_tokens = source.number("reply_tokens", settings.reply_tokens, 100, kMega);
    settings.model_timeout = std::chrono::seconds(
        source.number("model_timeout", settings.model_timeout.count(), 1, kMega));
    settings.prices_url = source.text("prices_url", settings.prices_url);
    settings.prompts =
        fs::absolute(expand_home(source.text("prompts", share_folder() / "prompts")));
    settings.llama_server = source.text("llama_server", "");
    settings.model_server = source.text("model_server", "");
    settings.spending_folder =
        fs::absolute(source.text("spending_folder", settings.data_folder / "spending"));
    settings.frozen = source.flag("frozen", settings.frozen);
}

}  // namespace

std::optional<double> parse_amount(std::string_view text) {
    if (text.starts_with('$')) text.remove_prefix(1);
    double amount = -1;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), amount);
    return end == text.end() && amount >= 0 && amount < 1e15 ? std::optional(amount) : std::nullopt;
}

Settings load_settings() {
    const std::string home = environment("BANCADA_HOME");
    const fs::path config =
        home.empty() ? xdg_folder("XDG_CONFIG_HOME", ".config") : fs::path(home);
    const fs::path data = home.empty() ? xdg_folder("XDG_DATA_HOME", ".local/share") : config;

    Source source(config / "config.toml");
    Settings settings;
    settings.config_folder = fs::absolute(config);
    settings.data_folder = fs::absolute(data);
    settings.cache = xdg_folder("XDG_CACHE_HOME", ".cache");
    settings.runtime = fs::absolute(source.text("runtime_dir", "/dev/shm"));
    const std::string key_file = expand_home(source.text("key_file", ""));
    settings.key = {fs::absolute(key_file.empty() ? data / "key" : fs::path(key_file)),
                    source.flag("keyring", true) && key_file.empty(),
                    environment("BANCADA_PASSPHRASE")};
    settings.vault_file = fs::absolute(data / "vault");
    settings.workspace = source.text("workspace", settings.workspace);
    read_model_settings(source, settings);
    settings.checkpoints = source.flag("checkpoints", settings.checkpoints);
    sandbox::Limits& limits = settings.limits;
    limits.time = std::chrono::seconds(source.number("time_limit", limits.time.count(), 1, kMega));
    limits.processes = source.number("process_limit", limits.processes, 32, kMega);
    limits.memory_bytes = source.bytes("memory_megabytes", limits.memory_bytes, 300);
    limits.printed_bytes = source.bytes("output_megabytes", limits.printed_bytes);
    limits.network_bytes = source.bytes("network_megabytes", limits.network_bytes);
    settings.package_bytes = source.bytes("package_megabytes", settings.package_bytes);
    settings.allow = source.hosts("allow");
    for (const auto& grant : settings.allow) team_policy().require_host(grant);
    settings.audit_log = source.text("audit_log", "");
    settings.index_hosts = source.hosts("index_hosts");
    settings.install_missing = source.choice("install_missing", {"ask", "always", "never"});
    settings.audit_database = fs::absolute(expand_home(source.text(
        "audit_database",
        environment("OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY", settings.cache.parent_path()))));
    settings.pool.size = source.number("pool_size", settings.pool.size, 0, 16);
    settings.pool.on_machine = source.number("spare_sandboxes", settings.pool.on_machine, 0, 1000);
    settings.pool.shrink_after = std::chrono::seconds(
        source.number("pool_idle_seconds", settings.pool.shrink_after.count(), 1, kMega));
    settings.quota.bytes = source.bytes("workspace_megabytes", settings.quota.bytes);
    settings.quota.files = source.number("workspace_files", settings.quota.files, 1, kGiga);
    source.reject_unknown();
    return settings;
}

fs::path share_folder() {
    static const fs::path folder = installation_prefix() / "share/bancada";
    return folder;
}

std::string version() {
    return BANCADA_VERSION;
}

}  // namespace bancada

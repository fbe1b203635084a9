#include "kernel/settings/team_policy.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <pwd.h>
#include <toml++/toml.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "base/conda.hpp"
#include "base/text.hpp"

namespace bancada {
namespace {

constexpr std::int64_t kFormatVersion = 1;
const std::vector<std::string> kPrivacyRanks{"schema", "names", "samples"};
/// With these a user could run a program, read a file, reach a host, or escape the accounts.
const std::set<std::string> kAdministrators{"audit_database", "audit_log",    "index_hosts",
                                            "llama_server",   "model_server", "prices_url",
                                            "prompts",        "runsc",        "spending_folder"};

bool matches_any(const std::vector<std::string>& patterns, const std::string& name) {
    return std::ranges::any_of(
        patterns, [&](auto& pattern) { return fnmatch(pattern.c_str(), name.c_str(), 0) == 0; });
}

[[noreturn]] void refuse(const std::string& rule) {
    throw Error("PolicyError",
                "Your team's policy " + rule + ". To change that, ask your administrator.");
}

class Reader {
public:
    explicit Reader(fs::path file) : file_(std::move(file)) {
        try {
            table_ = toml::parse(read_file(file_));
        } catch (const toml::parse_error& error) {
            fail(fmt::format("line {}: {}", error.source().begin.line, error.description()));
        }
        if (take("version").value_or(kFormatVersion) > kFormatVersion)
            fail("it is for a newer bancada");
    }

    TeamPolicy read(const passwd* account) {
        TeamPolicy policy;
        policy.file = file_;
        const std::string variable = text("user_variable", "");
        policy.user = user_ = !variable.empty() ? environment(variable)
                              : account         ? account->pw_name
                                                : std::to_string(geteuid());
        if (user_.starts_with('.') || user_.find('/') != std::string::npos)
            fail(variable + " is no user's name");
        policy.models = list("models");
        if (const auto hosts = list("hosts")) {
            std::ranges::transform(*hosts, std::back_inserter(policy.hosts.emplace()),
                                   sandbox::parse_grant);
        }
        policy.privacy = text("privacy", policy.privacy);
        if (std::ranges::count(kPrivacyRanks, policy.privacy) == 0)
            fail("privacy is one of " + listed(kPrivacyRanks));
        policy.user_folder = text("user_folder", "");
        policy.shared_folders = list("shared_folders").value_or(policy.shared_folders);
        for (const auto& [name, value] : section("most")) {
            char* end = nullptr;
            policy.most[name] = std::strtod(value.c_str(), &end);
            if (*end != '\0' || value.empty() || !(policy.most[name] >= 0))
                fail("most." + name + " is not an amount");
        }
        policy.settings = section("settings");
        policy.environment = section("environment");
        policy.key_files = section("key_files");
        // Not under BANCADA_HOME, where a new folder would be a new allowance.
        policy.settings.emplace("spending_folder",
                                fmt::format("{}/.local/share/bancada/spending-of-{}",
                                            account ? account->pw_dir : "", user_));
        for (const auto& [name, value] : table_) {
            if (!known_.contains(std::string(name)))
                fail(fmt::format("\"{}\" is not a rule", name.str()));
        }
        return policy;
    }

private:
    [[noreturn]] void fail(const std::string& problem) const {
        throw Error("PolicyError", file_.string() + ": " + problem +
                                       ". Nothing runs until your administrator corrects it.");
    }

    toml::node_view<toml::node> take(const std::string& name) {
        known_.insert(name);
        return table_[name];
    }

    /// Any value as a variable would hold it, with "{user}" filled in.
    std::string as_text(const toml::node& node) const {
        std::ostringstream written;
        if (const auto* items = node.as_array()) {
            for (const auto& item : *items) written << item.value_or("?") << ' ';
        } else {
            written << toml::node_view(node);
        }
        std::string value = node.value_or(written.str());
        for (auto at = value.find("{user}"); at != std::string::npos;
             at = value.find("{user}", at + user_.size())) {
            value.replace(at, 6, user_);
        }
        return value;
    }

    std::string text(const std::string& name, const std::string& fallback) {
        const auto found = take(name);
        return found ? as_text(*found.node()) : fallback;
    }

    std::optional<std::vector<std::string>> list(const std::string& name) {
        const auto found = take(name);
        if (!found) return std::nullopt;
        if (!found.is_array()) fail(name + " is a list, in [brackets]");
        std::vector<std::string> items;
        for (const auto& item : *found.as_array()) items.push_back(as_text(item));
        return items;
    }

    std::map<std::string, std::string> section(const std::string& name) {
        const auto found = take(name);
        std::map<std::string, std::string> values;
        if (!found) return values;
        if (!found.is_table()) fail(name + " is a section: [" + name + "]");
        for (const auto& [key, value] : *found.as_table())
            values[std::string(key)] = as_text(value);
        return values;
    }

    fs::path file_;
    toml::table table_;
    std::set<std::string> known_;
    std::string user_;
};

TeamPolicy load() {
    const passwd* account = getpwuid(geteuid());
    for (const fs::path& root : {fs::path("/"), installation_prefix()}) {
        const fs::path file = root / "etc/bancada/policy.toml";
        if (fs::exists(file)) return Reader(file).read(account);
    }
    TeamPolicy none;
    none.user = environment("JUPYTERHUB_USER", account ? account->pw_name : "");
    return none;
}

}  // namespace

bool TeamPolicy::allows_model(const std::string& name) const {
    // A file of the user's own would be parsed outside the sandbox.
    if (*this && name.starts_with("local/") && name.ends_with(".gguf")) {
        return models && std::ranges::count(*models, name) > 0;
    }
    return !models || matches_any(*models, name);
}

bool TeamPolicy::fixes(const std::string& setting) const {
    return *this && (settings.contains(setting) || kAdministrators.contains(setting));
}

void TeamPolicy::require_model(const std::string& name) const {
    if (!allows_model(name))
        refuse("does not allow " + name + (models ? "; it allows " + listed(*models, 20) : ""));
}

void TeamPolicy::require_host(const sandbox::Grant& grant) const {
    if (!hosts) return;
    const int port = grant.destination.port;
    if (find_grant(*hosts, {grant.destination.host, port == 0 ? 80 : port}) &&
        find_grant(*hosts, {grant.destination.host, port == 0 ? 443 : port}))
        return;
    std::vector<std::string> allowed(hosts->size());
    std::ranges::transform(*hosts, allowed.begin(), &sandbox::Grant::text);
    refuse("does not allow " + grant.text() + "; it allows " +
           (allowed.empty() ? "no host" : listed(allowed, 20)));
}

void TeamPolicy::require_privacy(const std::string& level) const {
    if (level == "default" ||
        std::ranges::find(kPrivacyRanks, level) <= std::ranges::find(kPrivacyRanks, privacy))
        return;
    refuse("lets a hosted model see no more than \"" + privacy + "\"");
}

void TeamPolicy::require_at_most(const std::string& setting, double amount) const {
    if (most.contains(setting) && amount > most.at(setting))
        refuse(fmt::format("holds {} to {}", setting, most.at(setting)));
}

void TeamPolicy::require_path(const fs::path& path, const fs::path& notebook_folder,
                              bool writing) const {
    if (!*this) return;
    std::vector<std::string> folders{user_folder.empty() ? notebook_folder.string() : user_folder};
    if (!writing) folders.insert(folders.end(), shared_folders.begin(), shared_folders.end());
    const fs::path real = fs::weakly_canonical(path);
    if (std::ranges::any_of(
            folders, [&](auto& folder) { return is_within(real, fs::weakly_canonical(folder)); }))
        return;
    refuse(std::string("lets a notebook ") + (writing ? "write" : "read") + " only in " +
           listed(folders, 20));
}

const TeamPolicy& team_policy() {
    static const TeamPolicy policy = load();
    return policy;
}

void put_environment_under_policy() try {
    const TeamPolicy& policy = team_policy();
    if (!policy) return;
    const std::vector<std::string> harmless{
        "BANCADA_*", "*_API_KEY", "DBUS_SESSION_BUS_ADDRESS", "HOME",
        "JPY_*",     "LANG",      "XDG_CONFIG_HOME",          "XDG_DATA_HOME"};
    std::vector<std::string> dropped;
    for (char** variable = environ; *variable; ++variable) {
        const std::string name(split(*variable, '=')[0]);
        if (!matches_any(harmless, name)) dropped.push_back(name);
    }
    std::ranges::transform(kAdministrators, std::back_inserter(dropped), variable_for);
    for (const auto& name : dropped) unsetenv(name.c_str());
    setenv("PATH", "/usr/local/bin:/usr/bin:/bin", 1);
    // The cache holds programs that run outside the sandbox.
    if (const passwd* account = getpwuid(geteuid()))
        setenv("XDG_CACHE_HOME", (fs::path(account->pw_dir) / ".cache").c_str(), 1);
    for (const auto& [name, value] : policy.environment) setenv(name.c_str(), value.c_str(), 1);
    for (const auto& [name, value] : policy.settings)
        setenv(variable_for(name).c_str(), value.c_str(), 1);
} catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): every cell reports it
}

std::string variable_for(const std::string& setting) {
    std::string upper = "BANCADA_" + setting;
    for (char& c : upper) c = static_cast<char>(std::toupper(c));
    return upper;
}

}  // namespace bancada

#pragma once

#include <toml++/toml.h>
#include <set>

#include "base/files.hpp"
#include "sandbox/grant.hpp"

namespace bancada {

inline constexpr std::int64_t kMega = 1'000'000, kGiga = 1'000'000'000;

/// Each setting `name` is BANCADA_NAME in the environment, else `name` in the file.
class Source {
public:
    explicit Source(fs::path file);

    std::string text(const std::string& name, const std::string& fallback);
    std::int64_t number(const std::string& name, std::uint64_t fallback, std::int64_t least,
                        std::int64_t most);
    /// A setting in megabytes.
    std::uint64_t bytes(const std::string& name, std::uint64_t fallback, std::int64_t least = 1);
    /// The first is the default.
    std::string choice(const std::string& name, const std::vector<std::string>& choices);
    double dollars(const std::string& name, double fallback);
    /// An array in the file, or words between commas or spaces.
    std::vector<std::string> words(const std::string& name);
    std::vector<sandbox::Grant> hosts(const std::string& name);
    bool flag(const std::string& name, bool fallback);
    /// Throws if the file or the team's policy names a setting that no one has asked for.
    void reject_unknown() const;

private:
    template <typename Number>
    Number within_policy(const std::string& name, Number amount);
    [[noreturn]] void reject(const std::string& name, const std::string& value,
                             const std::string& expected) const;

    fs::path file_;
    toml::table table_;
    std::set<std::string> known_, amounts_;
};

}  // namespace bancada

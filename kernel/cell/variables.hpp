#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/files.hpp"
#include "kernel/settings/language.hpp"

namespace bancada::cell {

/// The variables that cross from cell to cell: blobs that the host never opens, and a list of the
/// names in each group of them.
class Variables {
public:
    struct Group {
        Language language;
        std::vector<std::string> blobs;
        std::map<std::string, nlohmann::json> summaries;  ///< By name.
    };
    /// What a cell did, checked and ready to apply.
    struct Update {
        Language language = Language::Python;
        std::vector<Group> saved{};
        std::set<std::string> forgotten{};
    };

    Variables(fs::path folder, fs::path outbox);

    /// Reads a guest's report; throws if it is malformed.
    static Update read_update(Language language, const nlohmann::json& report);
    void apply(const Update& update);
    /// Returns the names that no variable has.
    std::vector<std::string> drop(const std::vector<std::string>& names);
    void drop_all();
    /// Takes applied blobs from the outbox and deletes all that is no longer needed. The sandbox
    /// that wrote them must be dead.
    void tidy();

    nlohmann::json for_job(Language language) const;
    /// Each with its `name` and `language`, newest first; the runners' own state is left out.
    std::vector<nlohmann::json> summaries() const;
    bool has(const std::string& name) const;

private:
    void forget(Language language, const std::set<std::string>& names);

    fs::path folder_, outbox_;
    std::vector<Group> groups_;
    std::set<std::string> stored_;
};

}  // namespace bancada::cell

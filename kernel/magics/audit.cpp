#include "kernel/cell/supplies.hpp"
#include "kernel/magics/handlers.hpp"
#include "kernel/output/views.hpp"

namespace bancada::cell {
namespace {

constexpr const char* kService = "api.osv.dev";
constexpr std::size_t kColumns = 7;

/// When the oldest ecosystem's file was written; nothing if there is none.
std::optional<std::string> date_of(const fs::path& database) {
    std::optional<std::string> oldest;
    std::error_code none;
    for (const auto& ecosystem : fs::directory_iterator(database, none)) {
        const auto written = fs::last_write_time(ecosystem.path() / "all.zip", none);
        if (none) continue;
        const auto date = local_time(std::chrono::system_clock::to_time_t(
                                         std::chrono::file_clock::to_sys(written)))
                              .substr(0, 10);
        oldest = std::min(oldest.value_or(date), date);
    }
    return oldest;
}

[[noreturn]] void nothing_checked(const std::string& cause, const fs::path& database,
                                  const std::string& detail = "") {
    throw Error("AuditError", "Nothing was checked: " + cause +
                                  ". For an offline database, put OSV's "
                                  "all.zip for each ecosystem in " +
                                  (database / "PyPI").string() + " and " +
                                  (database / "npm").string() + "." +
                                  (detail.empty() ? "" : "\n" + detail));
}

void show(const Call& call, const nlohmann::json& result, const std::string& source) {
    std::vector<std::vector<std::string>> rows = result.at("rows");
    for (auto& row : rows) row.resize(kColumns);
    const std::string checked =
        counted(result.at("checked"), "package") + " checked against " + source + ".";
    if (rows.empty()) {
        say(call, "No advisory matches the " + checked);
    } else {
        call.frontend.display(output::listing(
            {"Severity", "Package", "Version", "Fixed in", "Advisory", "Summary", "Where"}, rows,
            counted(rows.size(), "finding") + "; " + checked));
    }
    std::vector<std::string> unchecked = result.at("unchecked");
    if (call.session.lock.packages().contains(packages::Manager::Conda)) {
        unchecked.emplace_back("conda packages that are not Python's (OSV does not list them)");
    }
    if (!unchecked.empty())
        call.frontend.display(
            output::notice("Not checked: " + shorten(listed(unchecked, 10), 2000) + "."));
}

}  // namespace

Outcome audit(const Call& call, const MagicCall& magic) {
    Session& session = call.session;
    const fs::path database = session.settings.audit_database / "osv-scanner";
    const auto date = magic.flags.contains("--online") ? std::nullopt : date_of(database);
    if (!date && magic.flags.contains("--offline"))
        nothing_checked("there is no offline database", database);

    Commentary commentary(call.frontend);
    try {
        Supplies(call, commentary).from_lock();
        workspace::Workspace& workspace = session.bench.refreshed_workspace();
        workspace.check_out();
        packages::Chore chore{.job = {{"type", "audit"},
                                      {"workspace", sandbox::attachment_point(0, true)},
                                      {"database", date ? sandbox::attachment_point(1, true) : ""}},
                              .current = session.layers.folder(),
                              .attached = {{workspace.folder()}}};
        if (date) chore.attached.push_back({database});
        if (!date) chore.grants.push_back(sandbox::parse_grant(kService));
        const std::string source = date ? "the offline database of " + *date : kService;
        commentary.show_progress("Checking against " + source + "…", "");
        const auto outcome = session.chores.run(chore);
        if (!outcome.problem.empty()) {
            nothing_checked(date ? "the scanner failed"
                                 : source + " gave no answer, and there is no offline database",
                            database, outcome.problem);
        }
        if (outcome.result.at("checked") == 0)
            nothing_checked("the offline database lacks these ecosystems", database);
        commentary.keep(output::aside(
            "progress", date ? "Nothing left this machine."
                             : "Package names and versions were sent to " + source + "."));
        show(call, outcome.result, source);
    } catch (...) {
        commentary.abandon();
        throw;
    }
    return {};
}

}  // namespace bancada::cell

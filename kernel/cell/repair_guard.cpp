#include "kernel/cell/repair_guard.hpp"

#include "kernel/cell/diagnosis.hpp"

namespace bancada::cell {
namespace {

bool is_source(const std::string& path) {
    static const std::set<std::string> endings{".py", ".js",   ".mjs", ".cjs", ".ts",
                                               ".c",  ".h",    ".cc",  ".cpp", ".hpp",
                                               ".sh", ".toml", ".cfg", ".ini", ".mk"};
    const fs::path name = fs::path(lower(path)).filename();
    return endings.contains(name.extension()) || name == "makefile" || name == "package.json" ||
           name == "cmakelists.txt" || lower(path).find("test") != std::string::npos;
}

}  // namespace

void RepairGuard::repair_follows(std::vector<std::string> changed) {
    if (!changed_at_first_) changed_at_first_ = std::move(changed);
}

void RepairGuard::check(const Code& code, const std::string& path) const {
    if (!changed_at_first_ || !is_source(path) || !workspace_.tree().contains(path) ||
        std::ranges::count(*changed_at_first_, path) > 0 || !runs_checks(code)) {
        return;
    }
    throw Error("ModelError", "To get past an error, the model changed " + path +
                                  ". That was discarded, so do not rely on the results above. "
                                  "If you want it changed, say so in the cell.");
}

}  // namespace bancada::cell

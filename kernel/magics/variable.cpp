#include "kernel/magics/handlers.hpp"
#include "kernel/output/views.hpp"

namespace bancada::cell {

Outcome list_variables(const Call& call, const MagicCall&) {
    std::vector<std::vector<std::string>> rows;
    for (const auto& variable : call.session.bench.variables().summaries()) {
        std::vector<std::string> columns;
        for (const auto& column : variable.at("columns")) columns.push_back(column.at("name"));
        rows.push_back({variable.at("name"), variable.at("language"), variable.at("kind"),
                        columns.empty() ? variable.value("value", "") : listed(columns, 8)});
    }
    std::ranges::sort(rows);
    call.frontend.display(rows.empty() ? output::plain("There are no variables.")
                                       : output::listing({"Name", "Language", "Type", "Holds"},
                                                         rows, counted(rows.size(), "variable")));
    return {};
}

Outcome reset_variables(const Call& call, const MagicCall& magic) {
    Bench& bench = call.session.bench;
    // -f is IPython's way to skip a question that is not asked here.
    const bool all = magic.arguments.empty() || magic.arguments == std::vector<std::string>{"-f"};
    auto unknown = magic.arguments;
    std::erase_if(unknown, [&](const auto& name) { return all || bench.variables().has(name); });
    if (!unknown.empty()) {
        throw Error("NameError", "There is no variable " + listed(unknown) +
                                     ", so nothing was dropped. %vars lists them.");
    }
    bench.drop_variables(all ? std::vector<std::string>() : magic.arguments, call.request.number);
    if (all) call.session.earlier.clear();
    return say(call, all ? "Dropped all variables." : "Dropped " + listed(magic.arguments) + ".");
}

}  // namespace bancada::cell

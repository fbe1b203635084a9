#include "kernel/cell/magic_handlers.hpp"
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
    Variables& variables = call.session.bench.variables();
    // -f is IPython's way to skip a question that is not asked here.
    if (magic.arguments.empty() || magic.arguments == std::vector<std::string>{"-f"}) {
        variables.drop_all();
        call.session.earlier.clear();
        call.frontend.display(output::plain("Dropped all variables."));
    } else if (const auto unknown = variables.drop(magic.arguments); unknown.empty()) {
        call.frontend.display(output::plain("Dropped " + listed(magic.arguments) + "."));
    } else {
        throw Error("NameError", "There is no variable " + listed(unknown) +
                                     ", so nothing was dropped. %vars lists them.");
    }
    return {};
}

}  // namespace bancada::cell

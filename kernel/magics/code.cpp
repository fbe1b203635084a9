#include <ranges>

#include "kernel/cell/way.hpp"
#include "kernel/magics/handlers.hpp"
#include "kernel/output/views.hpp"

namespace bancada::cell {
namespace {

ProseRun& prose_run(Session& session, const MagicCall& magic) {
    for (ProseRun& run : std::views::reverse(session.prose_runs)) {
        if (magic.arguments.empty() || magic.arguments[0] == std::to_string(run.number)) return run;
    }
    throw Error("UsageError",
                magic.arguments.empty()
                    ? "No prose cell has run yet. Run one first."
                    : "Cell " + magic.arguments[0] +
                          " is not a prose cell that has run. Give the number shown beside one.");
}

const Code& code_of(const ProseRun& run) {
    if (run.code) return *run.code;
    throw Error("UsageError", "Cell " + std::to_string(run.number) +
                                  " has no code. Run %regenerate, or give it some with %pin.");
}

}  // namespace

Outcome show_code(const Call& call, const MagicCall& magic) {
    const ProseRun& run = prose_run(call.session, magic);
    call.frontend.display(
        output::code_view(code_of(run), "Code of cell " + std::to_string(run.number), true));
    return {};
}

Outcome pin_code(const Call& call, const MagicCall& magic) {
    ProseRun& run = prose_run(call.session, magic);
    Code code{run.code ? run.code->language : run.cell.language.value_or(Language::Python),
              magic.body};
    if (trim(magic.body).empty()) {
        code = code_of(run);
    } else if (magic.body.starts_with("%%")) {
        const Cell literal = std::get<Cell>(parse(magic.body).at(0));
        code = {literal.language.value_or(code.language), literal.body};
    }
    put_in_lock(call.session, {run.cell.text,
                               code,
                               kPinned,
                               call.session.trail.claim(run.visit),
                               {},
                               {},
                               trim(magic.body).empty() && run.saw_values});
    run.code = code;
    call.frontend.display(output::plain("Pinned to \"" + shorten(run.cell.body, 60) +
                                        "\". Run that cell again to use it."));
    return {};
}

Outcome regenerate(const Call& call, const MagicCall& magic) {
    if (!call.request.from_user) return {};
    const ProseRun run = prose_run(call.session, magic);
    // A model that is shown its last answer only repeats it.
    std::erase_if(call.session.earlier, [&](auto& turn) {
        return run.code && turn.words == run.cell.body && turn.code.source == run.code->source;
    });
    return run_cell(call, run.cell, run.visit, true);
}

}  // namespace bancada::cell

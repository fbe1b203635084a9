#include <fmt/ranges.h>

#include <iostream>

#include "kernel/cli/commands.hpp"
#include "kernel/cli/notebook.hpp"
#include "kernel/cli/scratch.hpp"

namespace bancada::cli {
namespace {

using nlohmann::json;

/// The code that a frozen run would replay.
Code code_of(const cell::Cell& cell, const cell::Visit& visit, cell::Lock& lock,
             cell::Trail& trail) {
    if (cell.literal) return {cell.language.value_or(Language::Python), cell.body};
    const auto entry =
        trail.choose(visit, lock.find(cell.text), true, true, [](auto&) { return true; });
    if (entry) return entry->code;
    throw Error("LockError", "bancada.lock has no code for \"" + shorten(cell.body, 70) +
                                 "\". Run the notebook once, then try again.");
}

json cells_of(const fs::path& notebook) {
    cell::Lock lock(notebook.parent_path() / "bancada.lock");
    cell::Trail trail;
    json cells = json::array();
    for (const auto& [manager, pins] : lock.packages()) {
        std::string line = "Needs, from " + name_of(manager) + ":";
        for (const auto& [name, version] : pins) line += fmt::format(" {} {};", name, version);
        cells.push_back({{"words", line}});
    }
    int number = 0;
    for (const auto& [id, markdown, steps] : read_notebook(notebook)) {
        ++number;
        if (!markdown.empty()) cells.push_back({{"words", markdown}});
        for (const cell::Step& step : steps) {
            if (const auto* magic = std::get_if<cell::MagicCall>(&step)) {
                cells.push_back({{"words", fmt::format("Left out: `{} {}`", magic->name,
                                                       fmt::join(magic->arguments, " "))}});
                continue;
            }
            const auto& cell = std::get<cell::Cell>(step);
            const Code code =
                code_of(cell, trail.arrive(cell.text, {notebook.filename(), id}), lock, trail);
            cells.push_back({{"number", number},
                             {"words", cell.literal ? "" : cell.body},
                             {"language", tag_of(code.language)},
                             {"code", code.source}});
        }
    }
    if (number == 0)
        throw Error("UsageError", notebook.string() + " is empty, or is not a bancada notebook.");
    return cells;
}

}  // namespace

int write_script(const std::string& notebook, const std::string& destination, bool force) {
    const fs::path source = fs::absolute(notebook);
    const fs::path output =
        destination.empty() ? fs::path(source).replace_extension(".py") : fs::absolute(destination);
    if (fs::exists(output) && (!force || fs::equivalent(output, source))) {
        throw Error("FileExistsError", output.string() + " exists. Choose another name with -o" +
                                           (force ? "." : ", or add --force."));
    }
    const json job{{"type", "script"},
                   {"cells", cells_of(source)},
                   {"as_notebook", output.extension() == ".ipynb"}};
    const json made = Scratch(load_settings()).session.bench.inspect(job);
    if (made.contains("problem"))
        throw Error("UsageError", shorten(made.value("problem", ""), 500));
    replace_file(output, made.at("text").get<std::string>());
    std::cout << "Wrote " << output.string()
              << ". Read it before you run it: it uses no sandbox.\n";
    if (made.at("reads_tables") == true) {
        const fs::path reader = output.parent_path() / "bancada_tables";
        fs::copy(share_folder() / "guest/bancada_tables", reader,
                 fs::copy_options::recursive | fs::copy_options::overwrite_existing);
        std::cout << "Keep " << reader.string()
                  << " beside it. That needs Python 3.13 with pandas, pyarrow, duckdb, "
                     "python-calamine and charset-normalizer.\n";
    }
    return 0;
}

}  // namespace bancada::cli

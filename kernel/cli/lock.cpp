#include <iostream>

#include "kernel/cell/lock.hpp"
#include "kernel/cli/commands.hpp"
#include "kernel/model/wire.hpp"

namespace bancada::cli {
namespace {

using nlohmann::json;

std::string first_line(const std::string& text) {
    return shorten(split(text, '\n')[0], 70);
}

std::vector<std::string> prose_in(const fs::path& notebook) {
    const json document = model::parse_shallow(read_file(notebook));
    if (!model::member(document, "cells").is_array()) {
        throw Error("LockError",
                    notebook.filename().string() +
                        " is not a notebook that can be read. Mend it or move it away.");
    }
    const std::string kernel = model::text_of(
        model::member(model::member(model::member(document, "metadata"), "kernelspec"), "name"));
    std::vector<std::string> texts;
    for (const json& cell : document.at("cells")) {
        if (model::member(cell, "cell_type") != "code" ||
            (!kernel.empty() && !kernel.starts_with("bancada")))
            continue;
        std::string source;
        for (const json& line : model::member(cell, "source")) source += model::text_of(line);
        try {
            const auto steps = cell::parse(source);
            const auto* last = steps.empty() ? nullptr : std::get_if<cell::Cell>(&steps.back());
            if (last && !last->literal) texts.push_back(last->text);
        } catch (const Error& error) {
            throw Error("LockError", notebook.filename().string() + ": " + error.what());
        }
    }
    return texts;
}

}  // namespace

int check_lock(bool prune) {
    cell::Lock lock(fs::current_path() / "bancada.lock");
    std::set<std::string> used;
    std::size_t notebooks = 0, missing = 0, unused = 0;
    for (const auto& file : std::set<fs::path>(fs::directory_iterator("."), {})) {
        if (file.extension() != ".ipynb") continue;
        ++notebooks;
        for (const auto& text : prose_in(file)) {
            used.insert(text);
            if (!lock.find(text).empty()) continue;
            ++missing;
            std::cout << "not locked  " << file.filename().string() << ": " << first_line(text)
                      << '\n';
        }
    }
    if (notebooks == 0)
        throw Error("LockError", "There is no notebook here. Run this in the notebooks' folder.");
    for (const auto& entry : lock.entries()) {
        if (used.contains(entry.text)) continue;
        ++unused;
        std::cout << (prune ? "pruned      " : "unused      ") << first_line(entry.text) << '\n';
    }
    if (prune && fs::exists("bancada.lock")) lock.keep_only(used);
    std::cout << counted(used.size(), "prose cell") << " in " << counted(notebooks, "notebook")
              << "; " << missing << " not locked, " << unused
              << (prune        ? " pruned.\n"
                  : unused > 0 ? " unused (--prune drops them).\n"
                               : " unused.\n");
    return missing == 0 ? 0 : 1;
}

}  // namespace bancada::cli

#include "kernel/cell/magics.hpp"

#include <fmt/ranges.h>

#include "kernel/magics/handlers.hpp"
#include "kernel/output/views.hpp"

namespace bancada::cell {
namespace {

constexpr std::size_t kAny = SIZE_MAX;

Outcome show_help(const Call& call, const MagicCall& magic) {
    if (!magic.arguments.empty()) {
        const std::string& name = magic.arguments[0];
        const Magic* found = find_magic("%%" + name);
        if (!found) found = &require_magic(name.starts_with('%') ? name : "%" + name);
        call.frontend.display(output::plain(help_on(*found)));
        return {};
    }
    std::vector<std::vector<std::string>> rows{
        {"Any words", "A model writes the code, and it runs in a fresh sandbox.",
         "Show revenue by region in sales.csv"},
        {"!COMMAND", "Runs a shell command.", "!wc -l sales.csv"}};
    for (const Magic& row : magics()) {
        const auto example = fmt::format("{}", fmt::join(split(row.example, '\n'), " ⏎ "));
        rows.push_back({usage_of(row), std::string(row.help), example});
    }
    call.frontend.display(
        output::listing({"Cell", "What it does", "Example"}, rows,
                        "A cell that fails changes no file or variable, unless it has --keep."));
    return {};
}

const std::array kMagics{
    Magic{"%%python", "[--keep] [--clean] [--secret NAME]", "Runs Python as written.",
          "%%python\nread_table('sales.csv')"},
    Magic{"%%node", "[--keep] [--clean] [--secret NAME]", "Runs JavaScript on Node.js.",
          "%%node\n[1, 2].map(n => n * 2)"},
    Magic{"%%bash", "[--keep] [--clean] [--secret NAME]", "Runs a Bash script.",
          "%%bash\ndisplay sales.csv"},
    Magic{"%%ask",
          "[--model MODEL] [--lang LANGUAGE] [--attach FILE] [--keep] [--clean] [--secret NAME]",
          "Prose, with options for this cell.", "%%ask --lang bash\nCount the lines of sales.csv"},
    Magic{"%model", "[PROVIDER/NAME | auto]", "Shows or chooses the model.", "%model local/default",
          choose_model, 0, 1},
    Magic{"%models", "[WORD...] [--refresh]", "Lists the models that you can reach, with prices.",
          "%models claude image", list_models, 0, kAny},
    Magic{"%budget", "[cell|day|cell-tokens|day-tokens AMOUNT]",
          "Shows spending, or sets a cap for this kernel.", "%budget day 2.50", budget, 0, 2},
    Magic{"%privacy", "[default|schema|names|samples]", "Shows or chooses what a model may see.",
          "%privacy samples", choose_privacy, 0, 1},
    Magic{"%sent", "[CELL]", "Shows the exact requests of the last prose cell, or of that number.",
          "%sent", show_sent, 0, 1},
    Magic{"%code", "[CELL]", "Shows the code of the last prose cell, or of that number.", "%code 3",
          show_code, 0, 1},
    Magic{"%pin", "[CELL]",
          "Locks a prose cell to the code on the next lines, or to the code it has.",
          "%pin 3\nprint(df.revenue.sum())", pin_code, 0, 1, true},
    Magic{"%regenerate", "[CELL]", "Asks the model again for a prose cell, and runs it.",
          "%regenerate", regenerate, 0, 1},
    Magic{"%files", "[NAME]", "Lists the workspace, or shows one file.", "%files *.csv", list_files,
          0, 1},
    Magic{"%import", "PATH... [--force]", "Copies files, folders or globs into the workspace.",
          "%import ~/exports/*.xlsx", import_files, 1, kAny},
    Magic{"%export", "NAME [DESTINATION] [--force]",
          "Copies out of the workspace, by default beside the notebook.", "%export report.pdf",
          export_files, 1, 2},
    Magic{"%upload", "NAME [OFFSET] [--more] [--force]",
          "Stores the base64 on the next lines as a file; for clients on another machine.",
          "%upload note.txt\naGVsbG8K", upload, 1, 2, true},
    Magic{"%download", "NAME [PART]", "Sends a part of a file as base64, to such a client.",
          "%download report.pdf", download, 1, 2},
    Magic{"%remove", "NAME... [--purge]",
          "Removes files from the workspace; with --purge, from its history too.",
          "%remove old/*.csv", remove_files, 1, kAny},
    Magic{"%mount", "[PATH [NAME]] [--remove]",
          "Lets cells read a big file or folder where it is, with no copy.", "%mount ~/data/trips",
          mount, 0, 2},
    Magic{"%workspace", "[NAME] [--delete]", "Lists this folder's workspaces, or switches to one.",
          "%workspace payroll", choose_workspace, 0, 1},
    Magic{"%history", "[--clear]", "Lists what each cell changed.", "%history", show_history},
    Magic{"%diff", "[STEP] [NAME]", "Shows the lines, rows and variables that a step changed.",
          "%diff sales.csv", show_diff, 0, 2},
    Magic{"%undo", "[STEP]", "Takes back the last step, or goes back to before that one.", "%undo",
          undo, 0, 1},
    Magic{"%secret", "[set NAME | remove NAME | grant NAME...]",
          "Lists or stores secrets, or gives them to the cell below as environment variables.",
          "%secret grant API_TOKEN\nFetch my orders", manage_secrets, 0, kAny},
    Magic{"%allow", "[HOST[:PORT]...] [--remove]",
          "Lets cells reach a host, or lists those that they may.", "%allow api.github.com", allow,
          0, kAny},
    Magic{"%install", "[PACKAGE...]",
          "Adds Python packages, a compiler, or what the workspace's manifests name.",
          "%install polars", install, 0, kAny, false, true},
    Magic{"%pip", "install|uninstall|list [PACKAGE...] [-U] [-r FILE]",
          "Adds or removes Python packages.", "%pip install humanize==4.9.0", install, 0, kAny,
          false, true},
    Magic{"%npm", "install|uninstall|list [PACKAGE...]", "Adds or removes Node.js packages.",
          "%npm install dayjs", install, 0, kAny, false, true},
    Magic{"%conda", "install|uninstall|list [PACKAGE...]",
          "Adds or removes programs from conda-forge.", "%conda install graphviz", install, 0, kAny,
          false, true},
    Magic{"%audit", "[--offline] [--online]",
          "Looks for known vulnerabilities in packages and manifests.", "%audit", audit},
    Magic{"%vars", "", "Lists the variables.", "%vars", list_variables},
    Magic{"%reset", "[NAME...]", "Drops those variables, or all of them. Files stay.", "%reset df",
          reset_variables, 0, kAny},
    Magic{"%help", "[MAGIC]", "Shows this, or one magic.", "%help export", show_help, 0, 1},
};

}  // namespace

Outcome say(const Call& call, const std::string& text) {
    output::Display remark = output::plain(text);
    remark.metadata["bancada_remark"] = true;  // a report leaves it out
    call.frontend.display(remark);
    return {};
}

std::span<const Magic> magics() {
    return kMagics;
}

const Magic* find_magic(std::string_view name) {
    const auto found = std::ranges::find(kMagics, name, &Magic::name);
    return found == kMagics.end() ? nullptr : &*found;
}

const Magic& require_magic(std::string_view name) {
    if (const Magic* magic = find_magic(name)) return *magic;
    const auto stem = [](std::string_view full) {
        return lower(full.substr(std::min(full.find_first_not_of('%'), full.size()), 3));
    };
    const auto near = std::ranges::find_if(
        kMagics, [&](const Magic& row) { return stem(row.name) == stem(name); });
    throw Error(
        "UsageError",
        fmt::format("There is no magic {}.{} %help lists them all.", shorten(name, 60),
                    near == kMagics.end() ? "" : fmt::format(" Did you mean {}?", near->name)));
}

std::vector<std::string> options_of(const Magic& magic) {
    std::vector<std::string> options;
    for (const auto word : split(magic.arguments, ' ')) {
        if (word.starts_with("[--")) options.emplace_back(word.substr(1, word.find(']') - 1));
    }
    return options;
}

std::string usage_of(const Magic& magic) {
    return std::string(trim(fmt::format("{} {}", magic.name, magic.arguments)));
}

std::string help_on(const Magic& magic) {
    return fmt::format("{}\n{}\n\nExample:\n{}", usage_of(magic), magic.help, magic.example);
}

}  // namespace bancada::cell

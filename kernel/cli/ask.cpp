#include <fcntl.h>

#include "base/bytes.hpp"
#include "kernel/cell/magics.hpp"
#include "kernel/cell/session.hpp"
#include "kernel/cli/commands.hpp"
#include "kernel/cli/notebook.hpp"
#include "kernel/cli/terminal.hpp"

namespace bancada::cli {
namespace {

/// A larger file is read where it is.
constexpr std::uintmax_t kMaxCopiedBytes = 200'000'000;

Settings settings_for(const std::string& workspace, std::size_t pool_size) {
    Settings settings = load_settings();
    if (!workspace.empty()) settings.workspace = workspace;
    settings.pool.size = pool_size;
    return settings;
}

void run_aside(cell::Session& session, Terminal& terminal, const cell::MagicCall& magic) {
    output::Frontend frontend = terminal.frontend();
    const cell::PassphrasePrompt prompt(session.keys, frontend);
    frontend.display = [&](const output::Display& said) {
        terminal.remark(said.data.value("text/plain", ""));
    };
    const cell::Request request{magic.name};
    cell::run_magic({session, request, frontend}, magic);
}

/// Returns the question, with the names under which cells see the files.
std::string bring_files(cell::Session& session, Terminal& terminal, const Question& question) {
    const cell::Mentions mentions(question.text);
    std::vector<std::string> unnamed;
    for (const auto& file : question.files) {
        const auto first = workspace::plan_import(session.folder, file);
        const bool large = fs::is_regular_file(file) && fs::file_size(file) > kMaxCopiedBytes;
        run_aside(session, terminal,
                  large ? cell::MagicCall{"%mount", {file}}
                        : cell::MagicCall{"%import", {file}, {"--force"}});
        const std::string name =
            large || first.empty() ? fs::path(file).filename().string() : first[0].path;
        if (!mentions.names(name)) unnamed.push_back('"' + name + '"');
    }
    const auto steps = cell::parse(question.text);
    if (unnamed.empty() || !prose_of(steps)) return question.text;
    return question.text + "\nUse " + listed(unnamed, SIZE_MAX) + ".";
}

void save_picture(const fs::path& folder, const std::string& base64, Terminal& terminal) {
    fs::create_directories(folder);
    fs::path file;
    for (int number = 1; file.empty() || fs::exists(fs::symlink_status(file)); ++number) {
        file = folder / ("picture-" + std::to_string(number) + ".png");
    }
    write_all(open_file(file, O_WRONLY | O_CREAT | O_EXCL, 0644).get(),
              from_base64(base64).value_or(""));
    terminal.remark("Saved " + file.string() + ".");
}

}  // namespace

int ask(const Question& question) {
    cell::Session session(fs::current_path(), settings_for(question.workspace, 1), stop_signal());
    Terminal terminal;
    const std::string text =
        question.files.empty() ? question.text : bring_files(session, terminal, question);
    output::Frontend frontend = terminal.frontend();
    std::vector<std::string> pictures, written;
    bool is_preview = false;
    frontend.clear = [&](bool) { pictures.clear(); };
    frontend.display =
        frontend.result = [&, show = frontend.display](const output::Display& display) {
            show(display);
            if (display.data.contains("image/png") && !is_preview)
                pictures.push_back(display.data.at("image/png"));
            is_preview = display.tag() == "bancada-file";
            if (display.metadata.contains("bancada"))
                written = display.metadata.at("bancada").at("files").at("changed");
        };
    if (cell::execute({session, {text, 1}, frontend})) return 1;
    if (question.save_to.empty()) {
        if (!pictures.empty()) terminal.remark("To get the pictures, add --save FOLDER.");
        return 0;
    }
    for (const auto& picture : pictures) save_picture(question.save_to, picture, terminal);
    for (const auto& path : written) {
        if (!workspace::is_hidden(path))
            run_aside(session, terminal, {"%export", {path, fs::path(question.save_to) / path}});
    }
    return 0;
}

int run_magic(const cell::MagicCall& magic, const std::string& workspace) {
    cell::Session session(fs::current_path(), settings_for(workspace, 0), stop_signal());
    Terminal terminal;
    output::Frontend frontend = terminal.frontend();
    if (magic.name == "%secret" && !has_keyboard()) {
        frontend.input = [](const std::string&, bool) { return read_up_to(STDIN_FILENO, MiB); };
    }
    const cell::PassphrasePrompt prompt(session.keys, terminal.frontend());
    const cell::Request request{magic.name};
    return cell::run_magic({session, request, frontend}, magic) ? 1 : 0;
}

}  // namespace bancada::cli

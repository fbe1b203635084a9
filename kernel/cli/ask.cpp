#include "kernel/cell/magics.hpp"
#include "kernel/cell/session.hpp"
#include "kernel/cli/commands.hpp"
#include "kernel/cli/terminal.hpp"

namespace bancada::cli {
namespace {

Settings settings_for(const std::string& workspace) {
    Settings settings = load_settings();
    if (!workspace.empty()) settings.workspace = workspace;
    settings.pool.size = 0;
    return settings;
}

}  // namespace

int ask(const std::string& text, const std::string& workspace) {
    Settings settings = settings_for(workspace);
    settings.pool.size = 1;
    cell::Session session(fs::current_path(), settings, stop_signal());
    Terminal terminal;
    output::Frontend frontend = terminal.frontend();
    return cell::execute({session, {text, 1}, frontend}) ? 1 : 0;
}

int run_magic(const cell::MagicCall& magic, const std::string& workspace) {
    cell::Session session(fs::current_path(), settings_for(workspace), stop_signal());
    Terminal terminal;
    output::Frontend frontend = terminal.frontend();
    if (magic.name == "%secret" && !has_keyboard()) {
        frontend.input = [](const std::string&, bool) { return read_up_to(STDIN_FILENO, MiB); };
    }
    const cell::PassphrasePrompt prompt(session.keys, terminal.frontend());
    const cell::Request request{magic.name};
    return cell::require_magic(magic.name).run({session, request, frontend}, magic) ? 1 : 0;
}

}  // namespace bancada::cli

#include "kernel/cell/session.hpp"

#include "kernel/cell/audit_log.hpp"
#include "kernel/cell/magics.hpp"
#include "kernel/cell/way.hpp"
#include "kernel/output/views.hpp"

namespace bancada::cell {

Session::Session(fs::path notebook_folder, Settings chosen, const Interrupt& stop)
    : interrupt(stop),
      folder(std::move(notebook_folder)),
      settings(std::move(chosen)),
      memory(settings.runtime),
      keys(settings.key, stop),
      secrets(settings.vault_file, keys),
      bench(settings, store_of(folder, settings.workspace), memory, keys, secrets, stop),
      grants(settings.allow),
      chores(settings, memory, stop),
      layers(settings, folder, chores, stop),
      models(settings, memory.make("model"),
             [this](const std::string& name) { return secrets.provider_key(name); }),
      model(settings.model),
      privacy(settings.privacy),
      ledger(settings.spending_folder),
      caps(settings.caps),
      lock(folder / "bancada.lock") {}

void Session::remember_sent(SentRequest request) {
    constexpr std::size_t kKept = 50;
    sent.push_back(std::move(request));
    if (sent.size() > kKept) sent.pop_front();
}

void Session::remember_turn(model::Turn turn) {
    constexpr std::size_t kKept = 20;
    learn_code(turn, vocabulary);
    turn.code.source = shorten(turn.code.source, 8 * KiB);
    std::erase_if(earlier, [&](auto& other) { return other.code.source == turn.code.source; });
    earlier.push_back(std::move(turn));
    if (earlier.size() > kKept) earlier.erase(earlier.begin());
}

void Session::remember_prose(ProseRun run) {
    constexpr std::size_t kKept = 1000;
    prose_runs.push_back(std::move(run));
    if (prose_runs.size() > kKept) prose_runs.pop_front();
}

fs::path store_of(const fs::path& notebook_folder, const std::string& name) {
    const auto fits = [](char c) { return is_word_byte(c) || c == '-' || c == '.' || c == ' '; };
    if (name.empty() || name.size() > 100 || name[0] == '.' || !std::ranges::all_of(name, fits)) {
        throw Error("UsageError",
                    "\"" + shorten(name, 100) +
                        "\" cannot name a workspace. Use "
                        "letters, digits, spaces, - and _, as in: %workspace sales-2026");
    }
    return notebook_folder / ".bancada" / (name + ".workspace");
}

PassphrasePrompt::PassphrasePrompt(workspace::KeySafe& keys, const output::Frontend& frontend)
    : keys_(keys) {
    if (!frontend.input) return;
    keys.ask_passphrase = [ask = frontend.input] {
        return ask("Passphrase of your bancada key: ", true);
    };
}

std::optional<output::Failure> run_magic(const Call& call, const MagicCall& magic) {
    log_magic(call, magic);
    return require_magic(magic.name).run(call, magic);
}

std::optional<output::Failure> execute(const Call& call) {
    const PassphrasePrompt prompt(call.session.keys, call.frontend);
    try {
        for (const Step& step : parse(call.request.text)) {
            std::optional<output::Failure> failure;
            if (const auto* magic = std::get_if<MagicCall>(&step)) {
                failure = run_magic(call, *magic);
            } else if (const Cell& cell = std::get<Cell>(step);
                       cell.literal || call.request.from_user) {
                failure = run_cell(call, cell,
                                   call.session.trail.arrive(cell.text, call.request.identity));
            } else {
                call.frontend.display(output::notice(
                    "Not run: a request that is kept out of the history never reaches a model."));
            }
            if (failure) return failure;
        }
    } catch (const std::exception&) {
        return report_exception(call.frontend);
    }
    return std::nullopt;
}

output::Failure report_exception(output::Frontend& frontend) {
    output::Failure failure;
    try {
        throw;
    } catch (const Error& error) {
        failure = {error.name(), error.what()};
    } catch (const std::system_error& error) {
        failure = {"OSError", std::string(error.what()) +
                                  ". Check the permissions and the free space, and try again."};
    } catch (const std::exception& error) {
        failure = {"InternalError",
                   std::string(error.what()) + ". This is a fault in bancada; please report it."};
    }
    frontend.error(failure);
    return failure;
}

}  // namespace bancada::cell

#include "workspace/keyring.hpp"

#include <fcntl.h>

#include "base/conda.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace bancada::workspace::keyring {
namespace {

/// A locked keyring opens a dialog, which nobody may be there to see.
constexpr std::chrono::seconds kPatience{60};

std::optional<std::string> secret_tool(const std::vector<std::string>& verb,
                                       const std::string& entry, const std::string& input,
                                       const Interrupt& interrupt) {
    if (environment("DBUS_SESSION_BUS_ADDRESS").empty()) return std::nullopt;
    Pipe pipe;
    write_all(pipe.write_end.get(), input);
    pipe.write_end = Fd();
    const Fd warnings = open_file("/dev/null", O_WRONLY);
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    try {
        Command command{.arguments = {companion_program("secret-tool")},
                        .input = pipe.read_end.get(),
                        .errors = warnings.get()};
        command.arguments.insert(command.arguments.end(), verb.begin(), verb.end());
        command.arguments.insert(command.arguments.end(), {"application", "bancada", "id", entry});
        const auto result = run_program(command, interrupt, [&] {
            if (std::chrono::steady_clock::now() > deadline) throw Error("KeyError", "No answer.");
        });
        if (result.status == 0) return result.output;
    } catch (const Error&) {
        interrupt.throw_if_requested();
    }
    return std::nullopt;
}

}  // namespace

bool store(const std::string& entry, const std::string& text, const Interrupt& interrupt) {
    return secret_tool({"store", "--label=bancada's workspace key"}, entry, text, interrupt) &&
           look_up(entry, interrupt) == text;
}

std::optional<std::string> look_up(const std::string& entry, const Interrupt& interrupt) {
    return secret_tool({"lookup"}, entry, "", interrupt);
}

void remove(const std::string& entry, const Interrupt& interrupt) {
    secret_tool({"clear"}, entry, "", interrupt);
}

}  // namespace bancada::workspace::keyring

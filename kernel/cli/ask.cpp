#include <csignal>
#include <iostream>

#include "kernel/cell/session.hpp"
#include "kernel/cli/commands.hpp"

namespace bancada::cli {
namespace {

/// A terminal obeys control characters, and a sandbox chooses them.
std::string printable(std::string_view text) {
    std::string safe;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto c = static_cast<unsigned char>(text[i]);
        if (c == 0xC2 && i + 1 < text.size() && static_cast<unsigned char>(text[i + 1]) < 0xA0) {
            ++i;
        } else if (text.substr(i).starts_with("\x1b[")) {
            i = std::min(text.find_first_not_of("0123456789;", i + 2), text.size());
        } else if (c >= ' ' || c == '\n' || c == '\t') {
            safe += text[i];
        }
    }
    return safe;
}

/// The answer goes to stdout; what the kernel says about it goes to stderr.
class Terminal {
public:
    output::Frontend frontend() {
        output::Frontend out;
        out.stream = [this](std::string_view name, const std::string& text) {
            write(name == "stdout" ? std::cout : std::cerr, text);
        };
        out.display = out.update = out.result = [this](const auto& display) { show(display); };
        out.error = [this](const output::Failure& failure) {
            for (const auto& line : failure.traceback) write(std::cerr, line + "\n");
            if (failure.traceback.empty())
                write(std::cerr, failure.name + ": " + failure.message + "\n");
        };
        return out;
    }

private:
    void show(const output::Display& display) {
        const std::string text = display.data.value("text/plain", "");
        const auto tags = display.metadata.value("tags", std::vector<std::string>());
        if (tags.empty() || tags[0] != "bancada-progress") {
            write(tags.empty() ? std::cout : std::cerr, text + "\n");
        } else if (isatty(STDERR_FILENO) != 0) {
            write(std::cerr, text);
            progress_on_screen_ = true;
        } else if (const auto stage = text.substr(0, text.find(':')); stage != stage_) {
            stage_ = stage;
            write(std::cerr, text + "\n");
        }
    }

    void write(std::ostream& stream, std::string_view text) {
        if (std::exchange(progress_on_screen_, false)) std::cerr << "\r\x1b[K";
        stream << printable(text) << std::flush;
    }

    bool progress_on_screen_ = false;
    std::string stage_;
};

}  // namespace

int ask(const std::string& text) {
    static Interrupt interrupt;
    // Stopping this way wipes the opened workspace. `request` only sets a flag and writes to a
    // file.
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        std::signal(signal, [](int) { interrupt.request(); });
    }
    cell::Session session(fs::current_path(), interrupt);
    Terminal terminal;
    output::Frontend frontend = terminal.frontend();
    return cell::execute({session, {text, 1}, frontend}) ? 1 : 0;
}

}  // namespace bancada::cli

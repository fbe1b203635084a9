#include "kernel/cli/terminal.hpp"

#include <csignal>
#include <iostream>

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

}  // namespace

output::Frontend Terminal::frontend() {
    output::Frontend out;
    out.stream = [this](std::string_view name, const std::string& text) {
        write(name == "stdout" ? std::cout : std::cerr, text);
    };
    out.display = out.update = out.result = [this](const auto& display) { show(display); };
    out.error = [this](const output::Failure& failure) {
        for (const auto& line : failure.lines()) write(std::cerr, line + "\n");
    };
    if (!has_keyboard()) return out;
    out.input = [this](const std::string& prompt, bool password) {
        write(std::cerr, prompt);
        std::string line;
        if (password) {
            line = read_password("");
        } else {
            std::getline(std::cin, line);
        }
        stop_signal().throw_if_requested();
        return line;
    };
    return out;
}

void Terminal::remark(const std::string& line) {
    write(std::cerr, line + "\n");
}

void Terminal::show(const output::Display& display) {
    const std::string text = display.data.value("text/plain", "");
    const std::string tag = display.tag();
    if (tag != "bancada-progress") {
        write(tag.empty() ? std::cout : std::cerr, text + "\n");
    } else if (isatty(STDERR_FILENO) != 0) {
        write(std::cerr, text);
        progress_on_screen_ = true;
    } else if (const auto stage = text.substr(0, text.find(':')); stage != stage_) {
        stage_ = stage;
        write(std::cerr, text + "\n");
    }
}

void Terminal::write(std::ostream& stream, std::string_view text) {
    if (std::exchange(progress_on_screen_, false)) std::cerr << "\r\x1b[K";
    stream << printable(text) << std::flush;
}

bool has_keyboard() {
    return isatty(STDIN_FILENO) != 0;
}

std::string read_password(const std::string& prompt) {
    const char* typed = getpass(prompt.c_str());
    return typed ? typed : "";
}

const Interrupt& stop_signal() {
    static Interrupt interrupt;
    struct sigaction action{};  // without SA_RESTART, so that a wait for the keyboard ends too
    // `request` only sets a flag and writes to a file.
    action.sa_handler = [](int) { interrupt.request(); };
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) sigaction(signal, &action, nullptr);
    return interrupt;
}

}  // namespace bancada::cli

#pragma once

#include "base/interrupt.hpp"
#include "kernel/output/frontend.hpp"

namespace bancada::cli {

/// The answer goes to stdout; what the kernel says about it goes to stderr.
class Terminal {
public:
    output::Frontend frontend();
    void remark(const std::string& line);

private:
    void show(const output::Display& display);
    void write(std::ostream& stream, std::string_view text);

    bool progress_on_screen_ = false;
    std::string stage_;
};

bool has_keyboard();
/// Asks on the terminal, without showing what is typed.
std::string read_password(const std::string& prompt);
/// Requested by Ctrl-C and the like, so that a command ends by wiping what it opened.
const Interrupt& stop_signal();

}  // namespace bancada::cli

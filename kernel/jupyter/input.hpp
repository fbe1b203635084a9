#pragma once

#include <atomic>
#include <xeus/xinterpreter.hpp>
#include <xeus/xkernel_configuration.hpp>

#include "base/interrupt.hpp"

namespace bancada::jupyter {

/// Asks the user for a line. xeus blocks until a reply comes, so an interrupt sends one itself.
class InputPrompt {
public:
    explicit InputPrompt(xeus::xkernel_configuration connection);

    std::string ask(xeus::xinterpreter& interpreter, const std::string& prompt, bool password,
                    const Interrupt& interrupt);
    /// From any thread, after requesting the interrupt.
    void cancel() const;

private:
    xeus::xkernel_configuration connection_;
    std::string cancel_mark_;
    std::atomic<bool> waiting_ = false;
};

}  // namespace bancada::jupyter

#pragma once

#include <optional>
#include <string>

#include "base/interrupt.hpp"

/// The desktop's Secret Service (GNOME Keyring, KWallet, KeePassXC), through libsecret's client.
namespace bancada::workspace::keyring {

/// False if there is no keyring, or it does not give back what it was given.
bool store(const std::string& entry, const std::string& text, const Interrupt& interrupt);
std::optional<std::string> look_up(const std::string& entry, const Interrupt& interrupt);
void remove(const std::string& entry, const Interrupt& interrupt);

}  // namespace bancada::workspace::keyring

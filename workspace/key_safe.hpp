#pragma once

#include "base/files.hpp"
#include "workspace/key_document.hpp"

namespace bancada::workspace {

struct KeyPlace {
    fs::path file;
    bool use_keyring = false;  ///< For a new key; `file` then only points to the keyring.
    std::string passphrase{};  ///< Opens the key, and wraps a new one.
};

/// The user's keys, wherever they are kept. No change to them loses one unasked.
class KeySafe {
public:
    KeySafe(KeyPlace place, const Interrupt& interrupt);

    /// Used when a passphrase is needed and none is known. Empty where nobody can answer.
    std::function<std::string()> ask_passphrase;

    const fs::path& file() const { return place_.file; }
    bool exists() const { return fs::exists(place_.file); }
    /// Whether they have been read.
    bool is_open() const { return !keys_.active.empty(); }
    /// As they are now, for another program may rotate them. Throws if there are none.
    const Keys& keys();
    const Keys& keys_or_new();
    /// Where they are and what guards them.
    std::string describe();

    /// Retires the current key and makes a new one.
    void rotate();
    void forget_retired();
    /// An empty one removes it.
    void set_passphrase(const std::string& passphrase);
    void back_up(const fs::path& backup);
    /// Adds a backup's keys. A key file that does not open is set aside, and its new path returned.
    fs::path restore(const fs::path& backup);

private:
    Keys decode(const std::string& document, const std::string& source, std::string& passphrase);
    Fd lock() const;
    void save(const Keys& keys);

    KeyPlace place_;
    const Interrupt& interrupt_;
    Keys keys_;
    std::string file_content_;  ///< What `keys_` came from.
    std::string passphrase_;    ///< What they are wrapped with.
};

}  // namespace bancada::workspace

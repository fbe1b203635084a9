#include "workspace/key_safe.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "workspace/cipher.hpp"
#include "workspace/keyring.hpp"

namespace bancada::workspace {

KeySafe::KeySafe(KeyPlace place, const Interrupt& interrupt)
    : place_(std::move(place)), interrupt_(interrupt) {}

/// `passphrase` becomes the one that opened the document, or empty if it needs none.
Keys KeySafe::decode(const std::string& document, const std::string& source,
                     std::string& passphrase) {
    std::string used;
    const auto obtain = [&] {
        used = passphrase.empty() ? place_.passphrase : passphrase;
        if (used.empty() && ask_passphrase) used = ask_passphrase();
        if (!used.empty()) return used;
        throw Error("KeyError", source +
                                    " is locked with a passphrase. Type it when asked, or set "
                                    "BANCADA_PASSPHRASE where nobody can. Nothing was changed.");
    };
    try {
        Keys keys = decode_keys(document, obtain, source);
        passphrase = used;
        return keys;
    } catch (const Error&) {
        passphrase.clear();  // it may have been changed; ask next time
        throw;
    }
}

const Keys& KeySafe::keys() {
    if (!exists()) {
        throw Error("KeyError", "The data is encrypted, and there is no key at " + file().string() +
                                    ". Run bancada key restore with your backup, or point "
                                    "BANCADA_KEY_FILE at the key. Nothing was changed.");
    }
    std::string content = read_file(file());
    if (is_open() && content == file_content_) return keys_;
    std::optional document = content;
    if (const auto entry = keyring_entry(content); !entry.empty()) {
        document = keyring::look_up(entry, interrupt_);
    }
    if (!document) {
        throw Error("KeyError",
                    "Your key is in the OS keyring, which is locked, out of reach or has lost it. "
                    "Unlock the keyring, or point BANCADA_KEY_FILE at a file made by bancada key "
                    "backup. Nothing was changed.");
    }
    keys_ = decode(*document, file(), passphrase_);
    file_content_ = std::move(content);
    return keys_;
}

Fd KeySafe::lock() const {
    fs::create_directories(file().parent_path());
    return lock_path(file().parent_path(), &interrupt_);
}

const Keys& KeySafe::keys_or_new() {
    if (exists()) return keys();
    const Fd held = lock();
    if (!exists()) {
        passphrase_ = place_.passphrase;
        save({{random_bytes(kKeyBytes)}});
    }
    return keys();
}

void KeySafe::save(const Keys& keys) {
    const bool is_new = !exists();
    const std::string old_entry = is_new ? "" : keyring_entry(file_content_);
    std::string content = encode_keys(keys, passphrase_);
    if (is_new ? place_.use_keyring : !old_entry.empty()) {
        // A new entry, so that a crash leaves the file pointing at a whole one.
        if (const auto entry = random_hex(8); keyring::store(entry, content, interrupt_)) {
            content = keyring_pointer(entry);
        } else if (!is_new) {
            throw Error("KeyError",
                        "The OS keyring did not take the change. Unlock it and try again.");
        }
    }
    content += "\n";
    replace_file(fs::weakly_canonical(file()), content, 0600);
    keys_ = keys;
    file_content_ = content;
    if (!old_entry.empty()) keyring::remove(old_entry, interrupt_);
}

std::string KeySafe::describe() {
    const std::size_t retired = keys().retired.size();
    return (keyring_entry(file_content_).empty() ? "in " + file().string() : "in the OS keyring") +
           (passphrase_.empty() ? ", with no passphrase" : ", under a passphrase") +
           (retired == 0 ? "" : ", beside " + counted(retired, "retired key"));
}

void KeySafe::rotate() {
    const Fd held = lock();
    Keys next = keys();
    next.retired.push_back(std::exchange(next.active[0], random_bytes(kKeyBytes)));
    save(next);
}

void KeySafe::forget_retired() {
    const Fd held = lock();
    save({keys().active});
}

void KeySafe::set_passphrase(const std::string& passphrase) {
    keys_or_new();
    const Fd held = lock();
    const Keys same = keys();
    passphrase_ = passphrase;
    save(same);
}

void KeySafe::back_up(const fs::path& backup) {
    if (fs::exists(fs::symlink_status(backup))) {
        throw Error("FileExistsError", backup.string() + " exists. Give the backup a new name.");
    }
    const Keys& all = keys_or_new();
    replace_file(fs::absolute(backup), encode_keys(all, passphrase_) + "\n", 0600);
}

fs::path KeySafe::restore(const fs::path& backup) {
    std::string its_passphrase;
    const Keys restored = decode(read_file(backup), backup, its_passphrase);
    const Fd held = lock();
    fs::path set_aside;
    Keys merged;
    try {
        if (exists()) merged = keys();
    } catch (const Error&) {
        interrupt_.throw_if_requested();
        set_aside = file().string() + ".unreadable-" + random_hex(3);
        fs::rename(file(), set_aside);
    }
    if (merged.active.empty()) passphrase_ = its_passphrase;
    for (const auto list : {&Keys::active, &Keys::retired}) {
        for (const auto& key : restored.*list) {
            if (std::ranges::count(merged.active, key) + std::ranges::count(merged.retired, key) ==
                0) {
                (merged.*list).push_back(key);
            }
        }
    }
    save(merged);
    return set_aside;
}

}  // namespace bancada::workspace

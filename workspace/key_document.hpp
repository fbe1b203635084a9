#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace bancada::workspace {

/// A user's keys. The first active one seals whatever is new.
struct Keys {
    std::vector<std::string> active{};
    std::vector<std::string> retired{};  ///< What they open is sealed anew under the first.

    /// The plaintext, from whichever key opens it, and whether that key is retired.
    std::optional<std::pair<std::string, bool>> open(std::string_view context,
                                                     std::string_view sealed) const;
};

/// JSON, as docs/workspace.md lays it out; wrapped if there is a passphrase.
std::string encode_keys(const Keys& keys, const std::string& passphrase);
/// `passphrase` is called only for a wrapped document. `source` names it in errors.
Keys decode_keys(const std::string& document, const std::function<std::string()>& passphrase,
                 const std::string& source);

/// A document that only says which entry of the OS keyring holds the real one.
std::string keyring_pointer(const std::string& entry);
/// Empty for any other document.
std::string keyring_entry(const std::string& document);

}  // namespace bancada::workspace

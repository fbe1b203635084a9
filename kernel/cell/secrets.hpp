#pragma once

#include "kernel/output/mask.hpp"
#include "workspace/vault.hpp"

namespace bancada::cell {

/// Decides which of the vault's secrets a sandbox may have, and hides them all in what comes out.
class Secrets {
public:
    Secrets(fs::path vault_file, workspace::KeySafe& keys)
        : keys_(keys), vault_(std::move(vault_file), keys) {}

    workspace::Vault& vault() { return vault_; }
    /// The values for a cell's environment. Throws on a missing secret or a provider's key.
    workspace::Vault::Values grant(const std::vector<std::string>& names);
    /// For the kernel's own use; empty if there is none.
    std::string provider_key(const std::string& name);
    /// Covers every secret that this kernel has seen in the vault. It asks for no passphrase.
    const output::Mask& mask();

    static bool is_provider_key(const std::string& name);

private:
    workspace::Vault::Values read();

    workspace::KeySafe& keys_;
    workspace::Vault vault_;
    output::Mask mask_;
    std::pair<std::string, bool> last_tried_;  ///< The vault's bytes, and whether the key was open.
};

}  // namespace bancada::cell

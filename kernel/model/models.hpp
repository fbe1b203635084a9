#pragma once

#include <memory>

#include "kernel/model/llama_server.hpp"
#include "kernel/settings/settings.hpp"

namespace bancada::model {

/// Only a model on this machine may see values from the user's data.
inline bool is_local(const std::string& name) {
    return name.starts_with("local/");
}

/// The llama-server to run; throws if there is none.
fs::path llama_server_program(const Settings& settings);

struct Answer {
    std::string model;  ///< The one that wrote it, which `local/default` does not say.
    Reply reply;
};

/// Routes a conversation to a model by its name, and owns the embedded model's server.
class Models {
public:
    /// Gives the stored value of a key's variable, or nothing.
    using StoredKey = std::function<std::string(const std::string&)>;

    Models(const Settings& settings, fs::path private_folder, StoredKey stored_key);

    /// Throws unless `name` is `provider/name` for a provider that is known and has what it needs.
    void check(const std::string& name) const;

    /// The embedded model gives the same reply each time, unless asked to `vary`.
    Answer ask(const std::string& name, const Conversation& conversation, bool vary,
               const Progress& progress, const Interrupt& interrupt);

private:
    void start_local(const std::string& name, const Progress& progress, const Interrupt& interrupt);

    const Settings& settings_;
    fs::path private_folder_;
    StoredKey stored_key_;
    std::unique_ptr<LlamaServer> server_;
    std::string requested_, serving_;
};

}  // namespace bancada::model

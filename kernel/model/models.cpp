#include "kernel/model/models.hpp"

#include "base/conda.hpp"
#include "base/text.hpp"
#include "kernel/model/weights.hpp"

namespace bancada::model {
namespace {

std::string after_provider(const std::string& name) {
    return name.substr(name.find('/') + 1);
}

Endpoint hosted_endpoint(const std::string& name, const Models::StoredKey& stored_key) {
    std::vector<std::string> known{"local"};
    for (const auto& provider : catalogue().providers) {
        known.push_back(provider.name);
        if (!name.starts_with(provider.name + "/") || after_provider(name).empty()) continue;
        Endpoint endpoint{
            environment(provider.url_variable, provider.base_url), after_provider(name),
            std::string(trim(environment(provider.key_variable))), provider.key_variable};
        if (endpoint.base_url.ends_with('/')) endpoint.base_url.pop_back();
        if (endpoint.key.empty()) endpoint.key = stored_key(provider.key_variable);
        if (endpoint.key.empty() && endpoint.base_url == provider.base_url) {
            throw Error(
                "ModelError",
                name + " needs a key. Run %secret set " + provider.key_variable +
                    ", set that variable where Jupyter starts, or run %model local/default.");
        }
        return endpoint;
    }
    throw Error("ModelError", "\"" + name + "\" is not a model. Write provider/name, with one of " +
                                  listed(known, known.size()) + "; for example local/default.");
}

/// Empty for a file of the user's own.
std::vector<LocalModel> local_tiers(const std::string& name) {
    const std::string wanted = after_provider(name);
    if (wanted == "default" || wanted.empty()) return catalogue().local;
    if (wanted.ends_with(".gguf") && fs::is_regular_file(wanted)) return {};
    std::vector<std::string> known{"local/default"};
    for (const auto& model : catalogue().local) {
        if (model.name == lower(wanted)) return {model};
        known.push_back("local/" + model.name);
    }
    throw Error("ModelError", "There is no " + name + ". Choose " + listed(known, known.size()) +
                                  ", or local/PATH.gguf for a file that you have.");
}

}  // namespace

fs::path llama_server_program(const Settings& settings) {
    if (settings.llama_server.empty()) return companion_program("llama-server");
    checked(access(settings.llama_server.c_str(), X_OK),
            "run " + settings.llama_server + " (the llama_server setting)");
    return settings.llama_server;
}

void Models::check(const std::string& name) const {
    if (is_local(name)) {
        local_tiers(name);
    } else {
        hosted_endpoint(name, stored_key_);
    }
}

Models::Models(const Settings& settings, fs::path private_folder, StoredKey stored_key)
    : settings_(settings),
      private_folder_(std::move(private_folder)),
      stored_key_(std::move(stored_key)) {}

Answer Models::ask(const std::string& name, const Conversation& conversation, bool vary,
                   const Progress& progress, const Interrupt& interrupt) {
    if (!is_local(name)) {
        progress.status("Asking " + name + "…");
        return {name,
                complete(hosted_endpoint(name, stored_key_), conversation, progress, interrupt)};
    }
    if (!server_ || requested_ != name || !server_->running())
        start_local(name, progress, interrupt);
    progress.status("Asking " + serving_ + "…");
    Reply reply = complete(server_->endpoint(vary), conversation, progress, interrupt);
    reply.usage.dollars = 0.0;
    return {serving_, std::move(reply)};
}

void Models::start_local(const std::string& name, const Progress& progress,
                         const Interrupt& interrupt) {
    server_.reset();
    const auto tiers = local_tiers(name);
    const fs::path own_file = after_provider(name);
    const Weights weights = tiers.empty()
                                ? Weights{own_file.filename(), fs::absolute(own_file)}
                                : obtain_weights(tiers, settings_.cache, progress, interrupt);
    serving_ = "local/" + weights.name;
    progress.status("Loading " + serving_ + "…");
    server_ = std::make_unique<LlamaServer>(llama_server_program(settings_), weights.file,
                                            private_folder_, interrupt);
    requested_ = name;
}

}  // namespace bancada::model

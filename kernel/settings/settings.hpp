#pragma once

#include <chrono>
#include <string>

#include "base/files.hpp"
#include "sandbox/job.hpp"
#include "sandbox/pool.hpp"
#include "workspace/key_safe.hpp"
#include "workspace/quota.hpp"

namespace bancada {

/// config.toml, overridden by the environment. docs/reference.md lists each.
struct Settings {
    fs::path cache;
    fs::path runtime;
    workspace::KeyPlace key;
    fs::path vault_file;
    std::string workspace = "default";
    std::string model = "local/default";
    std::string llama_server;
    bool frozen = false;
    bool checkpoints = true;
    sandbox::Limits limits;
    std::vector<sandbox::Grant> allow, index_hosts;
    std::string install_missing = "ask";
    std::uint64_t package_bytes = 30'000'000'000;
    fs::path audit_database;
    sandbox::PoolPolicy pool;
    workspace::Quota quota;
};

/// Throws an error that names the setting at fault.
Settings load_settings();

/// The prompts, templates, specs and guest code that are installed beside the program.
fs::path share_folder();
std::string version();

}  // namespace bancada

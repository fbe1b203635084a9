#pragma once

#include "base/files.hpp"
#include "base/process.hpp"
#include "kernel/model/wire.hpp"

namespace bancada::model {

/// llama.cpp's server, on a Unix socket. It dies with the thread that made it.
class LlamaServer {
public:
    static constexpr std::uint64_t kContextTokens = 8192, kReplyTokens = 1024;

    /// Returns once the model is loaded.
    LlamaServer(const fs::path& program, std::string model, const fs::path& weights,
                fs::path address, const fs::path& log_folder, const Interrupt& interrupt);

    static Endpoint endpoint(const fs::path& socket, bool vary);
    bool running() { return process_.running(); }

    const std::string name;
    const fs::path socket;

private:
    Fd log_;
    Process process_;
};

}  // namespace bancada::model

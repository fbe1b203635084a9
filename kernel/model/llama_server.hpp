#pragma once

#include "base/files.hpp"
#include "base/process.hpp"
#include "kernel/model/wire.hpp"

namespace bancada::model {

/// llama.cpp's server, on a socket in a private folder. It dies with the thread that made it.
class LlamaServer {
public:
    static constexpr std::uint64_t kContextTokens = 8192, kReplyTokens = 1024;

    /// Returns once the model is loaded.
    LlamaServer(const fs::path& program, const fs::path& weights, const fs::path& folder,
                const Interrupt& interrupt);

    Endpoint endpoint(bool vary) const;
    bool running() { return process_.running(); }

private:
    fs::path socket_;
    Fd log_;
    Process process_;
};

}  // namespace bancada::model

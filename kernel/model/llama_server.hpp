#pragma once

#include "base/files.hpp"
#include "base/process.hpp"
#include "kernel/model/openai.hpp"

namespace bancada::model {

/// llama.cpp's server, on a socket in a private folder. It dies with the thread that made it.
class LlamaServer {
public:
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

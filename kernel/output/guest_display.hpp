#pragma once

#include "kernel/output/frontend.hpp"

namespace bancada::output {

/// Keeps what is safe of a MIME bundle from a sandbox. Throws `json::exception` if it is malformed.
Display from_guest(const nlohmann::json& data, const nlohmann::json& metadata);

}  // namespace bancada::output

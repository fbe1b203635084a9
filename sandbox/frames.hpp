#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace bancada::sandbox {

inline constexpr std::size_t kMaxFrameBytes = 32 * MiB;
inline constexpr int kMaxFrameDepth = 64;
inline constexpr std::size_t kMaxFrameValues = 1'000'000;

/// A frame is a 32-bit little-endian length, then a JSON object with a string `type`.
std::string encode_frame(const nlohmann::json& message);

/// Cuts a sandbox's bytes into frames, and throws on one that is malformed or past a bound.
class FrameDecoder {
public:
    void feed(std::string_view bytes) { buffer_ += bytes; }
    std::optional<nlohmann::json> next();

private:
    std::string buffer_;
};

}  // namespace bancada::sandbox

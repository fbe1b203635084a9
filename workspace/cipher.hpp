#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bancada::workspace {

inline constexpr std::size_t kKeyBytes = 32;

/// AES-256-GCM under a random nonce: nonce, ciphertext, tag. `context` is authenticated too, so a
/// record cannot be moved to another's place.
std::string seal(std::string_view key, std::string_view context, std::string_view plain);
/// Nothing if the key or the context is wrong, or a byte has changed.
std::optional<std::string> unseal(std::string_view key, std::string_view context,
                                  std::string_view sealed);

}  // namespace bancada::workspace

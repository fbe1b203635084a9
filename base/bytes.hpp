#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/interrupt.hpp"

struct evp_md_ctx_st;

namespace bancada {

std::string to_hex(std::string_view bytes);
/// Empty if `hex` is not hexadecimal.
std::string from_hex(const std::string& hex);
std::string to_base64(std::string_view bytes);
/// White space is skipped. Nothing if it is not base64.
std::optional<std::string> from_base64(std::string_view text);
std::string random_bytes(std::size_t count);
inline std::string random_hex(std::size_t bytes) {
    return to_hex(random_bytes(bytes));
}

class Sha256 {
public:
    Sha256();
    void add(std::string_view bytes);
    std::string hex();

private:
    std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> state_;
};

std::string sha256_hex(std::string_view bytes);
std::string sha256_hex_of_file(const std::filesystem::path& path, const Interrupt& interrupt);
std::string hmac_sha256(std::string_view key, std::string_view bytes);

/// The view of a string that C libraries ask for.
inline const unsigned char* unsigned_data(std::string_view bytes) {
    return reinterpret_cast<const unsigned char*>(bytes.data());
}
inline unsigned char* writable_data(std::string& bytes) {
    return reinterpret_cast<unsigned char*>(bytes.data());
}

}  // namespace bancada

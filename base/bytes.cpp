#include "base/bytes.hpp"

#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <sys/random.h>

#include <memory>

#include "base/files.hpp"

namespace bancada {

std::string to_hex(std::string_view bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string hex;
    for (const unsigned char byte : bytes) {
        hex += digits[byte >> 4];
        hex += digits[byte & 15];
    }
    return hex;
}

std::string from_hex(const std::string& hex) {
    std::string bytes(hex.size() / 2, '\0');
    std::size_t size = 0;
    if (OPENSSL_hexstr2buf_ex(writable_data(bytes), bytes.size(), &size, hex.c_str(), '\0') != 1)
        size = 0;
    bytes.resize(size);
    return bytes;
}

std::string to_base64(std::string_view bytes) {
    std::string text((bytes.size() + 2) / 3 * 4, '\0');
    EVP_EncodeBlock(writable_data(text), unsigned_data(bytes), static_cast<int>(bytes.size()));
    return text;
}

std::optional<std::string> from_base64(std::string_view text) {
    const std::unique_ptr<EVP_ENCODE_CTX, void (*)(EVP_ENCODE_CTX*)> state(EVP_ENCODE_CTX_new(),
                                                                           EVP_ENCODE_CTX_free);
    EVP_DecodeInit(state.get());
    std::string bytes(text.size() + 3, '\0');
    int count = 0, last = 0;
    // OpenSSL takes a dash for the end, and would drop the rest.
    if (text.find('-') != std::string_view::npos ||
        EVP_DecodeUpdate(state.get(), writable_data(bytes), &count, unsigned_data(text),
                         static_cast<int>(text.size())) < 0 ||
        EVP_DecodeFinal(state.get(), writable_data(bytes) + count, &last) < 0) {
        return std::nullopt;
    }
    bytes.resize(static_cast<std::size_t>(count) + last);
    return bytes;
}

std::string random_bytes(std::size_t count) {
    std::string bytes(count, '\0');
    for (std::size_t have = 0; have < count;) {
        have += static_cast<std::size_t>(
            checked(getrandom(bytes.data() + have, count - have, 0), "get random bytes"));
    }
    return bytes;
}

Sha256::Sha256() : state_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
    EVP_DigestInit_ex(state_.get(), EVP_sha256(), nullptr);
}

void Sha256::add(std::string_view bytes) {
    EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size());
}

std::string Sha256::hex() {
    std::string digest(SHA256_DIGEST_LENGTH, '\0');
    EVP_DigestFinal_ex(state_.get(), writable_data(digest), nullptr);
    return to_hex(digest);
}

std::string sha256_hex(std::string_view bytes) {
    Sha256 hash;
    hash.add(bytes);
    return hash.hex();
}

std::string sha256_hex_of_file(const fs::path& path, const Interrupt& interrupt) {
    const Fd file = open_file(path, O_RDONLY);
    Sha256 hash;
    for (std::string block; !(block = read_up_to(file.get(), MiB)).empty();) {
        interrupt.throw_if_requested();
        hash.add(block);
    }
    return hash.hex();
}

std::string hmac_sha256(std::string_view key, std::string_view bytes) {
    std::string digest(SHA256_DIGEST_LENGTH, '\0');
    if (!HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), unsigned_data(bytes),
              bytes.size(), writable_data(digest), nullptr)) {
        throw std::runtime_error("OpenSSL could not compute an HMAC.");
    }
    return digest;
}

}  // namespace bancada

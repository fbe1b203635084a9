#include "workspace/cipher.hpp"

#include <openssl/evp.h>

#include <memory>
#include <stdexcept>

#include "base/bytes.hpp"

namespace bancada::workspace {
namespace {

constexpr std::size_t kNonceBytes = 12, kTagBytes = 16;

using Cipher = std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)>;

void require(bool succeeded) {
    if (!succeeded) throw std::runtime_error("OpenSSL could not run AES-256-GCM.");
}

Cipher process(bool encrypt, std::string_view key, std::string_view nonce, std::string_view context,
               std::string_view input, unsigned char* output) {
    Cipher cipher(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
    int count = 0;
    require(cipher && key.size() == kKeyBytes &&
            EVP_CipherInit_ex(cipher.get(), EVP_aes_256_gcm(), nullptr, unsigned_data(key),
                              unsigned_data(nonce), encrypt ? 1 : 0) == 1 &&
            EVP_CipherUpdate(cipher.get(), nullptr, &count, unsigned_data(context),
                             static_cast<int>(context.size())) == 1 &&
            (input.empty() || EVP_CipherUpdate(cipher.get(), output, &count, unsigned_data(input),
                                               static_cast<int>(input.size())) == 1));
    return cipher;
}

}  // namespace

std::string seal(std::string_view key, std::string_view context, std::string_view plain) {
    const std::string nonce = random_bytes(kNonceBytes);
    std::string sealed = nonce;
    sealed.resize(kNonceBytes + plain.size() + kTagBytes);
    unsigned char* body = writable_data(sealed) + kNonceBytes;
    const Cipher cipher = process(true, key, nonce, context, plain, body);
    int count = 0;
    require(EVP_CipherFinal_ex(cipher.get(), body, &count) == 1 &&
            EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_GCM_GET_TAG, kTagBytes,
                                body + plain.size()) == 1);
    return sealed;
}

std::optional<std::string> unseal(std::string_view key, std::string_view context,
                                  std::string_view sealed) {
    if (sealed.size() < kNonceBytes + kTagBytes) return std::nullopt;
    std::string plain(sealed.size() - kNonceBytes - kTagBytes, '\0');
    std::string tag(sealed.substr(sealed.size() - kTagBytes));
    const Cipher cipher = process(false, key, sealed.substr(0, kNonceBytes), context,
                                  sealed.substr(kNonceBytes, plain.size()), writable_data(plain));
    require(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_GCM_SET_TAG, kTagBytes, tag.data()) == 1);
    int count = 0;
    if (EVP_CipherFinal_ex(cipher.get(), writable_data(plain), &count) != 1) return std::nullopt;
    return plain;
}

}  // namespace bancada::workspace

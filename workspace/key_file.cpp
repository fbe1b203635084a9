#include "workspace/key_file.hpp"

#include <openssl/crypto.h>

#include <nlohmann/json.hpp>

#include "base/bytes.hpp"
#include "workspace/cipher.hpp"

namespace bancada::workspace {
namespace {

constexpr int kFormatVersion = 1;

}  // namespace

std::string read_key(const fs::path& file) {
    if (!fs::exists(file)) {
        throw Error("KeyError", "The workspace is encrypted, and there is no key at " +
                                    file.string() +
                                    ". Copy the key that it was made with there, or point "
                                    "BANCADA_KEY_FILE at it. Nothing was changed.");
    }
    auto content = nlohmann::json::parse(read_file(file), nullptr, false);
    std::string key(kKeyBytes, '\0');
    std::size_t size = 0;
    if (!content.is_object() || content["version"] != kFormatVersion ||
        !content["key"].is_string() ||
        OPENSSL_hexstr2buf_ex(writable_data(key), key.size(), &size,
                              content["key"].get<std::string>().c_str(), '\0') != 1 ||
        size != kKeyBytes) {
        throw Error("KeyError", file.string() +
                                    " is not a key that this bancada can read. Restore it from "
                                    "your backup, or upgrade bancada if a newer one wrote it.");
    }
    return key;
}

std::string read_or_create_key(const fs::path& file) {
    if (!fs::exists(file)) {
        fs::create_directories(file.parent_path());
        const Fd lock = lock_path(file.parent_path());
        if (!fs::exists(file)) {
            const nlohmann::json content{{"version", kFormatVersion},
                                         {"key", to_hex(random_bytes(kKeyBytes))}};
            replace_file(file, content.dump() + "\n", 0600);
        }
    }
    return read_key(file);
}

}  // namespace bancada::workspace

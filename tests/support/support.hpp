#pragma once

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include "base/bytes.hpp"
#include "base/files.hpp"

namespace bancada {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct Scratch : OwnedFolder {
    Scratch() : OwnedFolder(fs::temp_directory_path() / ("bancada-test-" + random_hex(6))) {}
    fs::path operator/(const std::string& name) const { return path() / name; }
};

inline void put(const fs::path& path, std::string_view content) {
    fs::create_directories(path.parent_path());
    write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC, 0644).get(), content);
}

/// The message of what `action` throws.
template <typename Action>
std::string error_of(const Action& action) {
    try {
        action();
    } catch (const std::exception& error) {
        return error.what();
    }
    return "(nothing was thrown)";
}

}  // namespace bancada

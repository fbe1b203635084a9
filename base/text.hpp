#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bancada {

inline constexpr std::string_view kWhitespace = " \t\r\n";

std::string_view trim(std::string_view text);
/// Lowers ASCII letters only, so offsets stay the same.
std::string lower(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
/// At most `limit` bytes and an ellipsis, cut between UTF-8 characters.
std::string shorten(std::string_view text, std::size_t limit);
/// A letter, a digit, `_`, or part of a character outside ASCII.
bool is_word_byte(char byte);
inline bool is_utf8_continuation(char byte) {
    return (byte & 0xC0) == 0x80;
}
/// As in a URL. Letters and digits stay too.
std::string percent_encoded(std::string_view text, std::string_view left_alone = "-._~");
/// "12 B", "3.4 kB", "1.2 GB".
std::string human_size(std::uintmax_t bytes);
/// "1 file", "2 files".
std::string counted(std::size_t count, std::string_view noun);
/// "a, b, c and 4 more".
std::string listed(const std::vector<std::string>& items, std::size_t limit = 5);
/// "2026-03-31 14:05", in the local time zone.
std::string local_time(std::int64_t seconds);
/// `path` with a leading ~ replaced by the home folder.
std::string expand_home(const std::string& path);
/// An environment variable; unset and empty both give `fallback`.
std::string environment(const std::string& name, const std::string& fallback = "");

}  // namespace bancada

#include "base/text.hpp"

#include <fmt/chrono.h>

#include <cctype>
#include <cstdlib>

namespace bancada {

std::string_view trim(std::string_view text) {
    const auto first = text.find_first_not_of(kWhitespace);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(kWhitespace) - first + 1);
}

std::string lower(std::string_view text) {
    std::string lowered(text);
    for (char& c : lowered) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lowered;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::string shorten(std::string_view text, std::size_t limit) {
    if (text.size() <= limit) return std::string(text);
    while (limit > 0 && is_utf8_continuation(text[limit])) --limit;
    return std::string(text.substr(0, limit)) + "…";
}

bool is_word_byte(char byte) {
    const auto value = static_cast<unsigned char>(byte);
    return value >= 0x80 || std::isalnum(value) != 0 || byte == '_';
}

std::string percent_encoded(std::string_view text, std::string_view left_alone) {
    std::string out;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        const bool plain = std::isalnum(byte) != 0 || left_alone.find(c) != std::string_view::npos;
        out += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
    }
    return out;
}

std::string human_size(std::uintmax_t bytes) {
    if (bytes < 1000) return fmt::format("{} B", bytes);
    double size = static_cast<double>(bytes) / 1000;
    for (const char* unit : {"kB", "MB", "GB"}) {
        if (size < 999.95) return fmt::format("{:.1f} {}", size, unit);
        size /= 1000;
    }
    return fmt::format("{:.1f} TB", size);
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& items, std::size_t limit) {
    std::string text;
    for (std::size_t i = 0; i < items.size() && i < limit; ++i) {
        text += (i == 0 ? "" : ", ") + items[i];
    }
    if (items.size() > limit) text += fmt::format(" and {} more", items.size() - limit);
    return text;
}

std::string local_time(std::int64_t seconds) {
    const std::time_t moment = seconds;
    std::tm time{};
    localtime_r(&moment, &time);
    return fmt::format("{:%Y-%m-%d %H:%M}", time);
}

std::string expand_home(const std::string& path) {
    return path == "~" || path.starts_with("~/") ? environment("HOME") + path.substr(1) : path;
}

std::string environment(const std::string& name, const std::string& fallback) {
    const char* value = std::getenv(name.c_str());
    return value && *value ? value : fallback;
}

}  // namespace bancada

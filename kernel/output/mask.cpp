#include "kernel/output/mask.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/bytes.hpp"

namespace bancada::output {
namespace {

using nlohmann::json;

constexpr std::size_t kPieceBytes = 12, kShortestForm = 4;

std::size_t first_pair(std::string_view text) {
    return static_cast<unsigned char>(text[0]) * 256U + static_cast<unsigned char>(text[1]);
}

std::string replaced(std::string_view text, const std::map<char, std::string>& replacements) {
    std::string out;
    for (const char c : text) {
        const auto found = replacements.find(c);
        out += found == replacements.end() ? std::string(1, c) : found->second;
    }
    return out;
}

/// Encoders differ in what they leave alone, and in how they write a space.
std::string url_form(std::string_view value, std::string_view left_alone, const char* space) {
    std::string out;
    for (const unsigned char c : value) {
        const char letter = static_cast<char>(c);
        const bool plain = std::isalnum(c) != 0 || left_alone.find(letter) != std::string::npos;
        out += c == ' ' ? space : plain ? std::string(1, letter) : fmt::format("%{:02X}", c);
    }
    return out;
}

std::set<std::string> forms_of(const std::string& value) {
    const std::string quoted = json(value).dump(-1, ' ', true, json::error_handler_t::replace);
    std::set<std::string> forms{
        value,
        quoted.substr(1, quoted.size() - 2),
        url_form(value, "-._~", "%20"),
        url_form(value, "-._~", "+"),
        url_form(value, "-._~/", "%20"),
        url_form(value, "-._~!*'()", "%20"),
        replaced(
            value,
            {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&#x27;"}})};
    // Inside longer data, as in "user:secret", it can start at any of a group's three bytes.
    for (std::size_t before = 0; before < 3; ++before) {
        const std::size_t first = (before * 4 + 2) / 3, end = (before + value.size()) * 4 / 3;
        const auto middle = to_base64(std::string(before, ' ') + value).substr(first, end - first);
        forms.insert({middle, replaced(middle, {{'+', "-"}, {'/', "_"}})});
    }
    forms.insert(to_base64(value));
    std::erase_if(forms, [](const std::string& form) { return form.size() < kShortestForm; });
    return forms;
}

}  // namespace

void Mask::add(const std::string& name, const std::string& value) {
    for (const auto& form : forms_of(value)) {
        if (!forms_.emplace(form, name).second) continue;
        longest_form_ = std::max(longest_form_, form.size());
        const std::size_t size = std::min(form.size(), kPieceBytes);
        piece_sizes_.insert(size);
        for (std::size_t at = 0; at + size <= form.size(); ++at) {
            first_pairs_.set(first_pair(pieces_.emplace(form.substr(at, size), name).first->first));
        }
    }
}

Mask::ByText::const_iterator Mask::piece_at(std::string_view text) const {
    if (text.size() < kShortestForm || !first_pairs_[first_pair(text)]) return pieces_.end();
    for (const std::size_t size : piece_sizes_) {
        if (const auto piece = pieces_.find(text.substr(0, size)); piece != pieces_.end())
            return piece;
    }
    return pieces_.end();
}

bool Mask::could_begin_piece(std::string_view text) const {
    if (text.size() >= kPieceBytes) return false;
    const auto next = pieces_.upper_bound(text);
    return next != pieces_.end() && next->first.starts_with(text);
}

std::string Mask::Stream::feed(std::string_view text, bool is_last) {
    if (mask_.pieces_.empty()) return std::string(text);
    held_ += text;
    std::string out;
    std::size_t at = 0;
    for (; at < held_.size(); ++at) {
        const auto rest = std::string_view(held_).substr(at);
        if (!is_last && mask_.could_begin_piece(rest)) break;
        const auto piece = mask_.piece_at(rest);
        const bool found = piece != mask_.pieces_.end();
        if (at >= hidden_)
            out += found ? "[secret " + piece->second + "]" : std::string(1, rest[0]);
        if (found) hidden_ = std::max(hidden_, at + piece->first.size());
    }
    held_.erase(0, at);
    hidden_ -= std::min(hidden_, at);
    return out;
}

std::string Mask::apply(std::string_view text) const {
    return Stream(*this).feed(text, true);
}

void Mask::apply_within(json& value) const {
    if (!pieces_.empty()) apply_within(value, false);
}

/// In JSON that is the user's data, keys and numbers are data too.
void Mask::apply_within(json& value, bool is_data) const {
    if (value.is_string()) {
        value = apply(value.get_ref<const std::string&>());
    } else if (value.is_number() && is_data && find_whole(value.dump())) {
        value = apply(value.dump());
    } else if (value.is_array()) {
        for (json& item : value) apply_within(item, is_data);
    } else if (value.is_object()) {
        json masked = json::object();
        for (const auto& [key, member] : value.items()) {
            if (is_data || !key.starts_with("image/") || key == "image/svg+xml") {
                apply_within(member, is_data || key == "application/json");
            }
            masked[is_data ? apply(key) : key] = std::move(member);
        }
        value = std::move(masked);
    }
}

std::optional<std::string> Mask::find_whole(std::string_view bytes) const {
    for (const auto& [form, name] : forms_) {
        if (memmem(bytes.data(), bytes.size(), form.data(), form.size())) return name;
    }
    return std::nullopt;
}

}  // namespace bancada::output

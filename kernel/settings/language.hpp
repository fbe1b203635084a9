#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace bancada {

enum class Language { Python, JavaScript, Bash };

struct Code {
    Language language = Language::Python;
    std::string source;
};

/// The tag of a fenced block, which is also the name in the lock and in a job.
inline std::string tag_of(Language language) {
    if (language == Language::Python) return "python";
    return language == Language::JavaScript ? "javascript" : "bash";
}

inline std::optional<Language> language_named(std::string_view spelling) {
    const std::string name = lower(spelling);
    if (name == "python" || name == "python3" || name == "py") return Language::Python;
    if (name == "javascript" || name == "js" || name == "node" || name == "nodejs") {
        return Language::JavaScript;
    }
    if (name == "bash" || name == "sh" || name == "shell") return Language::Bash;
    return std::nullopt;
}

}  // namespace bancada

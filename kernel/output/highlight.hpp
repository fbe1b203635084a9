#pragma once

#include <string_view>
#include <vector>

#include "kernel/settings/language.hpp"

namespace bancada::output {

struct Token {
    std::string_view kind;  ///< "keyword", "string", "number", "comment", or "" for the rest.
    std::string_view text;
};

/// Cuts code into tokens that, joined, are the code again.
std::vector<Token> highlight(const Code& code);
/// The same for JSON, YAML, TOML and INI, whose keys and sections are the keywords.
std::vector<Token> highlight_config(std::string_view text);

}  // namespace bancada::output

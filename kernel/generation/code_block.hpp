#pragma once

#include "kernel/language/language.hpp"

namespace bancada::generation {

/// Why a reply that seems meant to hold a program cannot be run as it is.
enum class Flaw {
    SeveralBlocks,
    UnknownLanguage,
    EmptyBlock,
    OpenBlock,
    OnlyThinking,
    CutOff,
    Looping,
    NoLooksLeft
};

/// With neither code nor a flaw, the reply is only words.
struct ParsedReply {
    std::string answer;  ///< All but the model's thinking.
    bool has_thinking = false;
    std::optional<Code> code{};
    std::optional<Flaw> flaw{};
    bool is_look = false;  ///< `code` is to learn something, and is not the answer.
};

/// Finds the one program in a reply. Where that would take a guess, it gives the flaw instead.
ParsedReply parse_reply(std::string_view reply);
/// What is wrong, as it follows "The reply".
std::string_view wording_of(Flaw flaw);
/// Code in a fence that is longer than any it holds.
std::string fenced(const Code& code, bool is_look = false);

}  // namespace bancada::generation

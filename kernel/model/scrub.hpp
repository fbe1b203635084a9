#pragma once

#include <string_view>

#include "kernel/model/chat.hpp"

namespace bancada::model {

/// Errors quote data. This keeps the words that the model has already seen, and those that error
/// messages are made of (share/bancada/prompts/error-words.txt), and puts "…" for the rest.
std::string scrub(std::string_view error, const Conversation& already_sent);

}  // namespace bancada::model

#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace bancada {

/// By the name of its folder in corpus/. Each returns whether the input was accepted, and throws
/// if a promise of its parser is broken.
const std::map<std::string, std::function<bool(std::string_view)>>& fuzz_targets();

}  // namespace bancada

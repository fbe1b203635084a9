#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace bancada {

/// Fills a template, by its whole path or its name under share/bancada. In an .html one, every
/// value is escaped.
std::string render(const std::string& name, const nlohmann::json& values);

}  // namespace bancada

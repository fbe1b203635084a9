#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace bancada::output {

/// The charts in a sandbox's MIME bundle that a front end can draw without fetching or evaluating
/// anything. share/bancada/charts.toml has the rules.
nlohmann::json plain_charts(const nlohmann::json& data);

}  // namespace bancada::output

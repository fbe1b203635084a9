#pragma once

#include <string>
#include <vector>

namespace bancada::model {

struct Provider {
    std::string name;
    std::string base_url;
    std::string url_variable;
    std::string key_variable;
};

struct LocalModel {
    std::string name;
    std::vector<std::string> repositories;  ///< On the hub; the first that is served is used.
};

/// share/bancada/models.toml.
struct Catalogue {
    std::vector<Provider> providers;
    std::vector<LocalModel> local;  ///< Best first.
};

const Catalogue& catalogue();

}  // namespace bancada::model

#include "kernel/model/catalogue.hpp"

#include <toml++/toml.h>

#include "kernel/settings/settings.hpp"

namespace bancada::model {
namespace {

Catalogue load() {
    toml::table file = toml::parse(read_file(share_folder() / "models.toml"));
    Catalogue loaded;
    for (auto& node : *file["provider"].as_array()) {
        const toml::node_view row(node);
        loaded.providers.push_back({row["name"].value_or(""), row["base_url"].value_or(""),
                                    row["url_variable"].value_or(""),
                                    row["key_variable"].value_or("")});
    }
    for (auto& node : *file["local"].as_array()) {
        const toml::node_view row(node);
        LocalModel& model = loaded.local.emplace_back();
        model.name = row["name"].value_or("");
        for (auto& name : *row["repositories"].as_array()) {
            model.repositories.emplace_back(name.value_or(""));
        }
    }
    return loaded;
}

}  // namespace

const Catalogue& catalogue() {
    static const Catalogue loaded = load();
    return loaded;
}

}  // namespace bancada::model

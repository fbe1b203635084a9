#include "kernel/settings/templates.hpp"

#include <inja/inja.hpp>
#include <map>

#include "base/text.hpp"
#include "kernel/settings/settings.hpp"

namespace bancada {

std::string render(const std::string& name, const nlohmann::json& values) {
    inja::Environment engine;
    const bool is_html = name.ends_with(".html");
    // Trimming also takes the spaces after a tag, which part an element's attributes.
    engine.set_trim_blocks(!is_html);
    engine.set_html_autoescape(is_html);

    thread_local std::map<std::string, inja::Template> parsed;
    auto found = parsed.find(name);
    if (found == parsed.end()) {
        found = parsed.emplace(name, engine.parse(read_file(share_folder() / name))).first;
    }
    return std::string(trim(engine.render(found->second, values)));
}

}  // namespace bancada

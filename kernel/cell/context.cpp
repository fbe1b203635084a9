#include "kernel/cell/context.hpp"

namespace bancada::cell {

model::Context describe_workspace(Session& session, const Cell& cell, const Mentions& mentions,
                                  const std::string& model) {
    model::Context context{cell.body, cell.language, session.earlier,
                           session.tables.relevant(session.bench, mentions)};
    context.share_values = model::is_local(model);
    if (!cell.clean) context.variables = session.bench.variables().summaries();
    std::erase_if(context.tables, [](auto& table) { return !table.contains("kind"); });
    for (const auto& [path, entry] : session.bench.visible_files()) {
        const auto is_this = [&path](auto& table) { return table.at("name") == path; };
        if (entry.kind == workspace::Kind::Folder || std::ranges::any_of(context.tables, is_this))
            continue;
        context.files.insert(mentions.names(path) ? context.files.begin() : context.files.end(),
                             path);
    }
    context.secrets = cell.secrets;
    for (const auto& grant : session.grants) context.hosts.push_back(grant.text());
    for (const auto& [manager, pins] : session.lock.packages()) {
        for (const auto& [name, version] : pins) {
            const bool named = mentions.names_word(name);
            // conda's are mostly C libraries.
            if (!named && manager == packages::Manager::Conda) continue;
            context.packages.insert(named ? context.packages.begin() : context.packages.end(),
                                    name);
        }
    }
    return context;
}

}  // namespace bancada::cell

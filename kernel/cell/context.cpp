#include "kernel/cell/context.hpp"

#include "base/bytes.hpp"
#include "kernel/output/file_view.hpp"

namespace bancada::cell {
namespace {

constexpr std::size_t kMaxListedFiles = 1000, kMaxHeadersRead = 20;
constexpr std::size_t kMaxAttachedBytes = 20'000'000, kMaxAttachedText = 1'000'000;
/// gpt-4o-mini's count for the largest picture is the highest that any provider documents.
constexpr std::uint64_t kTokensForAPicture = 50'000, kTokensForAPage = 6000;

void attach(Session& session, const std::string& name, model::Context& context) {
    workspace::Workspace& workspace = session.bench.workspace();
    const auto entry = workspace::entry_at(workspace.tree(), fs::path(name).lexically_normal());
    if (!entry || entry->kind != workspace::Kind::File) {
        throw Error("FileNotFoundError",
                    "The workspace has no file " + name +
                        " to attach. Put it beside the notebook, or use %import.");
    }
    const std::string bytes = workspace.read(*entry, kMaxAttachedBytes);
    const char* picture = output::image_type(bytes);
    const bool is_text = !picture && !bytes.starts_with("%PDF");
    if (entry->size > (is_text ? kMaxAttachedText : kMaxAttachedBytes) ||
        (is_text && bytes.find('\0') != std::string::npos)) {
        throw Error("UsageError", "--attach takes a picture or a PDF of up to " +
                                      human_size(kMaxAttachedBytes) + ", or text of up to " +
                                      human_size(kMaxAttachedText) + ". For a table such as " +
                                      name + ", just name it in the cell.");
    }
    if (is_text) {
        context.attached_texts[name] = bytes;
    } else if (picture) {
        context.attachments.push_back({name, picture, to_base64(bytes), kTokensForAPicture});
    } else {
        const auto size = session.bench.inspect({{"type", "measure"}, {"path", name}});
        if (!size.contains("pages"))
            throw Error(
                "UsageError",
                name +
                    " is not a PDF that can be read. Check that it is whole and has no password.");
        context.attachments.push_back(
            {name, "application/pdf", to_base64(bytes),
             size.value("pages", 0U) * kTokensForAPage + size.value("bytes", 0U)});
    }
}

/// The names and headers of the files that the user brought are not data. Those that cells wrote
/// may be.
void learn_names(Session& session, const workspace::Tree& files, const model::Context& context) {
    std::vector<std::string> tables;
    for (const auto& [path, entry] : files) {
        if (entry.by_cell) continue;
        session.vocabulary.learn(path);
        if (entry.kind == workspace::Kind::File && Tables::is_table(path) &&
            tables.size() < kMaxHeadersRead)
            tables.push_back(path);
    }
    for (const auto& table : context.tables) {
        if (!files.at(table.at("name")).by_cell) model::learn_header(table, session.vocabulary);
    }
    // A frame may have come from a table that this cell does not name.
    const model::Context of_variables{.words = "", .variables = context.variables};
    if (session.privacy == "samples" ||
        !disclose(of_variables, model::Privacy::Schema, session.vocabulary).names_withheld)
        return;
    for (const auto& table : session.tables.describe(session.bench, tables))
        model::learn_header(table, session.vocabulary);
}

}  // namespace

model::Context describe_workspace(Session& session, const Cell& cell, const Mentions& mentions) {
    model::Context context{cell.body, cell.language, session.earlier,
                           session.tables.relevant(session.bench, mentions)};
    if (!cell.clean) context.variables = session.bench.variables().summaries();
    const workspace::Tree files = session.bench.visible_files();
    std::erase_if(context.tables, [&](auto& table) {
        return !table.contains("kind") || !files.contains(table.at("name"));
    });
    learn_names(session, files, context);
    for (const auto& [path, entry] : files) {
        const auto is_this = [&path](auto& table) { return table.at("name") == path; };
        if (entry.kind == workspace::Kind::Folder || std::ranges::any_of(context.tables, is_this))
            continue;
        if (mentions.names(path)) {
            context.files.insert(context.files.begin(), path);
        } else if (context.files.size() < kMaxListedFiles) {
            context.files.push_back(path);
        }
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
    for (const auto& name : cell.attached) attach(session, name, context);
    return context;
}

}  // namespace bancada::cell

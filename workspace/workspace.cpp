#include "workspace/workspace.hpp"

#include <fcntl.h>

#include "base/text.hpp"
#include "workspace/key_file.hpp"

namespace bancada::workspace {
namespace {

const Tree kEmptyTree;
const Origins kNoOrigins;

}  // namespace

Workspace::Workspace(Location location, Quota quota, const Interrupt& interrupt)
    : location_(std::move(location)), interrupt_(interrupt), checkout_(location_.checkout, quota) {}

const Tree& Workspace::tree() const {
    return store_ ? store_->tree() : kEmptyTree;
}

const Origins& Workspace::origins() const {
    return store_ ? store_->origins() : kNoOrigins;
}

Store& Workspace::open_store() {
    if (store_) return *store_;
    if (!fs::exists(location_.store)) {
        Store::create(location_.store, read_or_create_key(location_.key_file), interrupt_);
    }
    return store_.emplace(location_.store, read_key(location_.key_file), interrupt_);
}

void Workspace::refresh() {
    if (touched()) discard();
    if (!store_ && !fs::exists(location_.store)) return;
    Store& store = open_store();
    store.refresh();
    if (aligned_version_ != store.version()) align();
}

void Workspace::align() {
    aligned_version_.reset();
    try {
        checkout_.align(tree(), [&](const Entry& entry, const ByteSink& sink) {
            open_store().read(entry, sink);
        });
    } catch (const std::system_error& error) {
        checkout_.clear();
        if (error.code() != std::errc::no_space_on_device) throw;
        throw Error("WorkspaceError",
                    "The workspace does not fit in " + folder().string() +
                        ", the memory-backed folder where it is opened. Make that tmpfs larger "
                        "(docker run --shm-size), or set BANCADA_RUNTIME_DIR to a larger one.");
    } catch (const Error&) {
        checkout_.clear();
        throw;
    }
    if (store_) aligned_version_ = store_->version();
}

Committed Workspace::commit(const std::string& label, const Origins& origins) {
    Committed committed;
    try {
        const Scan scan = checkout_.scan();
        if (!scan.suspects.empty() || !scan.removed.empty() || !origins.empty()) {
            committed = store_changes(scan, label, origins);
        }
        committed.refused = scan.refused;
    } catch (...) {
        discard();
        throw;
    }
    align();
    return committed;
}

Committed Workspace::store_changes(const Scan& scan, const std::string& label,
                                   const Origins& origins) {
    const Tree base = tree();
    Store::Writer writer(open_store());
    Committed committed;
    Changes ours;
    for (const auto& path : scan.removed) {
        const auto before = entry_at(base, path);
        if (!before) continue;
        ours[path] = std::nullopt;
        if (before->kind != Kind::Folder) committed.removed.push_back(path);
    }
    for (auto [path, entry] : scan.suspects) {
        const auto before = entry_at(base, path);
        if (entry.kind == Kind::File) {
            entry.chunks = writer.add_content(open_file(folder() / path, O_NOFOLLOW).get());
            if (!before || before != entry || before->modified_ns != entry.modified_ns) {
                committed.written.push_back(path);
            }
        }
        checkout_.confirm(path, entry);
        // Its new time is stored too: make compares times, and so does `written` above.
        if (before == entry && before.value_or(entry).modified_ns == entry.modified_ns) continue;
        if (before != entry && entry.kind != Kind::Folder) committed.changed.push_back(path);
        ours[path] = std::move(entry);
    }
    Merged merged = merge(base, ours, tree());
    committed.clashes = std::move(merged.clashes);
    if (!merged.changes.empty() || !origins.empty()) {
        writer.commit({0, shorten(label, 200), std::move(merged.changes), origins});
    }
    return committed;
}

std::vector<std::string> Workspace::discard() {
    std::vector<std::string> paths;
    try {
        const Scan scan = checkout_.scan();
        paths = scan.removed;
        for (const auto& [path, entry] : scan.suspects) {
            const auto before = entry_at(tree(), path);
            if (entry.kind == Kind::Folder && before == entry) continue;
            if (!before || entry.kind != Kind::File || before->modified_ns != entry.modified_ns) {
                paths.push_back(path);
            }
        }
    } catch (const std::runtime_error&) {
        checkout_.clear();  // too much to even look at
    }
    // Another kernel may have freed the chunks of the state that this one last saw.
    aligned_version_.reset();
    if (store_) store_->refresh();
    align();
    return paths;
}

void Workspace::read(const std::string& path, const ByteSink& sink) {
    open_store().read(tree().at(path), sink);
}

std::string Workspace::read(const std::string& path, std::size_t limit) {
    std::string bytes;
    Entry part;
    for (const auto& id : tree().at(path).chunks) {
        if (bytes.size() >= limit) break;
        part.chunks = {id};
        open_store().read(part, [&](std::string_view chunk) { bytes += chunk; });
    }
    bytes.resize(std::min(bytes.size(), limit));
    return bytes;
}

}  // namespace bancada::workspace

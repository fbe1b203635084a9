#include "workspace/transfer.hpp"

#include <fcntl.h>
#include <glob.h>

#include <algorithm>

#include "base/bytes.hpp"
#include "base/text.hpp"

namespace bancada::workspace {
namespace {

std::string stamp_of(const fs::path& file) {
    return std::to_string(fs::file_size(file)) + " " +
           std::to_string(fs::last_write_time(file).time_since_epoch().count());
}

std::vector<fs::path> expand(const fs::path& pattern) {
    if (fs::exists(pattern)) return {pattern};
    glob_t found{};
    glob(pattern.c_str(), 0, nullptr, &found);
    std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    return paths;
}

bool same_content(Workspace& workspace, const Transfer& transfer) {
    const Entry& entry = workspace.tree().at(transfer.path);
    if (entry.kind != Kind::File || !fs::is_regular_file(transfer.host) ||
        entry.size != fs::file_size(transfer.host)) {
        return false;
    }
    const Fd file = open_file(transfer.host, O_RDONLY);
    bool same = true;
    workspace.read(entry, [&](std::string_view chunk) {
        same = same && read_up_to(file.get(), chunk.size()) == chunk;
    });
    return same;
}

void refuse_overwriting(const std::vector<std::string>& paths, const std::string& where) {
    if (paths.empty()) return;
    throw Error("FileExistsError", listed(paths) + ": already " + where +
                                       ", with other content. Nothing was copied. Add --force to "
                                       "replace it.");
}

/// Adds `path` and the folders above it, where a file or a link may be in the way.
void plan_folder(const Tree& tree, const std::string& path, Changes& changes) {
    if (path.empty()) return;
    const auto planned = changes.find(path);
    const auto there = planned == changes.end() ? entry_at(tree, path) : planned->second;
    if (there && there->kind == Kind::Folder) return;
    if (there) {
        throw Error("FileExistsError",
                    "Cannot import into " + path +
                        ": it is not a folder in the workspace. Rename it first.");
    }
    plan_folder(tree, parent_of(path), changes);
    changes[path] = Entry{Kind::Folder};
}

/// What an import would change, with sizes but no content yet.
Changes plan_changes(const Tree& tree, const std::vector<Transfer>& transfers) {
    const std::int64_t now =
        std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
    Changes changes;
    for (const auto& [host, path, tracked] : transfers) {
        const bool is_folder = fs::is_directory(host);
        plan_folder(tree, is_folder ? path : parent_of(path), changes);
        if (is_folder) continue;
        for (auto held = tree.lower_bound(path + "/");
             held != tree.end() && held->first.starts_with(path + "/"); ++held) {
            changes[held->first] = std::nullopt;
        }
        changes[path] =
            Entry{Kind::File, access(host.c_str(), X_OK) == 0, fs::file_size(host), now};
    }
    return changes;
}

void copy_in(const Transfer& transfer, Store::Writer& writer, Entry& entry, Origins& origins) {
    const Fd source = open_file(transfer.host, O_RDONLY);
    if (!transfer.tracked) return writer.add_content(source.get(), entry);
    // Stamped first, so that an edit during the copy shows as a change next time.
    const std::string stamp = stamp_of(transfer.host);
    Sha256 hash;
    writer.add_content(source.get(), entry, [&](std::string_view bytes) { hash.add(bytes); });
    origins[transfer.path] = {stamp, hash.hex()};
}

void record_origins(Workspace& workspace, Origins origins) {
    workspace.edit("", [&](Store::Writer&, Snapshot& snapshot) {
        snapshot.origins = std::move(origins);
        return true;
    });
}

void copy_out(Workspace& workspace, const Transfer& transfer, const Interrupt& interrupt) {
    fs::create_directories(transfer.host.parent_path());
    const OwnedFolder scratch(transfer.host.parent_path() / (".bancada-" + random_hex(8)));
    const fs::path draft = scratch.path() / "file";
    const Entry& entry = workspace.tree().at(transfer.path);
    const Fd file = open_file(draft, O_WRONLY | O_CREAT | O_EXCL, entry.executable ? 0777 : 0666);
    workspace.read(entry, [&](std::string_view chunk) {
        interrupt.throw_if_requested();
        write_all(file.get(), chunk);
    });
    fs::rename(draft, transfer.host);
}

}  // namespace

std::vector<Transfer> plan_import(const fs::path& folder, const std::string& pattern) {
    const auto matches = expand((folder / pattern).lexically_normal());
    if (matches.empty()) {
        throw Error("FileNotFoundError", "There is no " + (folder / pattern).string() +
                                             ". Check the name; quote one that has spaces.");
    }
    std::vector<Transfer> transfers;
    for (fs::path host : matches) {
        if (!host.has_filename()) host = host.parent_path();
        const fs::path relative = host.lexically_relative(folder);
        const bool inside = is_plain_path(relative.string());
        const fs::path top = relative == "." ? "" : inside ? relative : host.filename();
        if (!fs::is_directory(host)) {
            if (!fs::is_regular_file(host)) {
                throw Error("UsageError", host.string() + " is neither a file nor a folder.");
            }
            transfers.push_back({host, top, inside});
            continue;
        }
        if (!top.empty()) transfers.push_back({host, top});
        for (fs::recursive_directory_iterator it(host), end; it != end; ++it) {
            if (it->is_symlink() || it->path().filename().string().starts_with('.')) {
                it.disable_recursion_pending();
            } else if (it->is_directory() || it->is_regular_file()) {
                transfers.push_back({it->path(), top / it->path().lexically_relative(host)});
            }
        }
    }
    return transfers;
}

std::vector<std::string> import_files(Workspace& workspace, const std::vector<Transfer>& transfers,
                                      bool overwrite) {
    std::vector<std::string> in_the_way;
    std::map<std::string, fs::path> sources;
    for (const auto& transfer : transfers) {
        if (fs::is_directory(transfer.host)) continue;
        if (const auto& first = sources.emplace(transfer.path, transfer.host).first->second;
            first != transfer.host) {
            throw Error("FileExistsError", first.string() + " and " + transfer.host.string() +
                                               " would both become " + transfer.path +
                                               ". Import their folders instead.");
        }
        if (!overwrite && workspace.tree().contains(transfer.path) &&
            !same_content(workspace, transfer)) {
            in_the_way.push_back(transfer.path);
        }
    }
    refuse_overwriting(in_the_way, "in the workspace");

    std::vector<std::string> changed;
    workspace.edit(kImportLabel, [&](Store::Writer& writer, Snapshot& snapshot) {
        snapshot.changes = plan_changes(workspace.tree(), transfers);
        workspace.require_room(snapshot.changes);
        for (const auto& transfer : transfers) {
            // Each path once, though two globs may match it.
            if (sources.erase(transfer.path) == 0) continue;
            auto& entry = snapshot.changes[transfer.path];
            if (entry) copy_in(transfer, writer, *entry, snapshot.origins);
            if (entry == entry_at(workspace.tree(), transfer.path)) {
                snapshot.changes.erase(transfer.path);
            } else {
                changed.push_back(transfer.path);
            }
        }
        return !snapshot.changes.empty() || !snapshot.origins.empty();
    });
    std::ranges::sort(changed);
    return changed;
}

bool changed_on_host(Workspace& workspace, const Transfer& transfer, const Interrupt& interrupt) {
    const auto origin = workspace.origins().find(transfer.path);
    if (origin == workspace.origins().end()) return true;
    const Origin now{stamp_of(transfer.host), origin->second.sha256};
    if (now.stamp == origin->second.stamp) return false;
    if (now.sha256 != sha256_hex_of_file(transfer.host, interrupt)) return true;
    record_origins(workspace, {{transfer.path, now}});
    return false;
}

std::vector<fs::path> export_files(Workspace& workspace, const std::vector<Transfer>& transfers,
                                   bool overwrite, const Interrupt& interrupt) {
    const auto kind = [&](const Transfer& transfer) {
        return workspace.tree().at(transfer.path).kind;
    };
    std::vector<std::string> in_the_way;
    for (const auto& transfer : transfers) {
        if (!overwrite && kind(transfer) == Kind::File &&
            fs::exists(fs::symlink_status(transfer.host)) && !same_content(workspace, transfer)) {
            in_the_way.push_back(transfer.host);
        }
    }
    refuse_overwriting(in_the_way, "on disk");

    std::vector<fs::path> written;
    Origins origins;
    for (const auto& transfer : transfers) {
        if (kind(transfer) == Kind::Folder) fs::create_directories(transfer.host);
        if (kind(transfer) != Kind::File) continue;
        copy_out(workspace, transfer, interrupt);
        written.push_back(transfer.host);
        if (!transfer.tracked) continue;
        origins[transfer.path] = {stamp_of(transfer.host),
                                  sha256_hex_of_file(transfer.host, interrupt)};
    }
    if (!origins.empty()) record_origins(workspace, std::move(origins));
    return written;
}

}  // namespace bancada::workspace

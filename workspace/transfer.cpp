#include "workspace/transfer.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>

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
    workspace.read(transfer.path, [&](std::string_view chunk) {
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

/// Creates the folders above `path` in the checkout, where a file or a link may be in the way.
void make_parents(const fs::path& root, const std::string& path) {
    const std::string parent = parent_of(path);
    if (parent.empty()) return;
    make_parents(root, parent);
    const auto status = fs::symlink_status(root / parent);
    if (fs::is_directory(status)) return;
    if (fs::exists(status)) {
        throw Error("FileExistsError", "Cannot import " + path + ": " + parent +
                                           " is not a folder in the workspace. Rename it first.");
    }
    fs::create_directory(root / parent);
}

void copy_in(const Transfer& transfer, const fs::path& root, const Interrupt& interrupt) {
    const fs::path target = root / transfer.path;
    if (fs::is_directory(transfer.host)) return make_parents(root, transfer.path + "/.");
    make_parents(root, transfer.path);
    remove_tree(target);
    if (fs::file_size(transfer.host) > fs::space(root).available) {
        throw Error("WorkspaceError", transfer.path + " does not fit in " + root.string() +
                                          ", the memory-backed folder where the workspace is "
                                          "opened. Set BANCADA_RUNTIME_DIR to a larger tmpfs.");
    }
    const bool executable = access(transfer.host.c_str(), X_OK) == 0;
    const Fd source = open_file(transfer.host, O_RDONLY);
    const Fd copy = open_file(target, O_WRONLY | O_CREAT | O_EXCL, executable ? 0755 : 0644);
    for (std::string block; !(block = read_up_to(source.get(), MiB)).empty();) {
        interrupt.throw_if_requested();
        write_all(copy.get(), block);
    }
}

void copy_out(Workspace& workspace, const Transfer& transfer, const Interrupt& interrupt) {
    fs::create_directories(transfer.host.parent_path());
    const OwnedFolder scratch(transfer.host.parent_path() / (".bancada-" + random_hex(8)));
    const fs::path draft = scratch.path() / "file";
    const Fd file = open_file(draft, O_WRONLY | O_CREAT | O_EXCL,
                              workspace.tree().at(transfer.path).executable ? 0777 : 0666);
    workspace.read(transfer.path, [&](std::string_view chunk) {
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
                                      bool overwrite, const Interrupt& interrupt) {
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

    Origins origins;
    try {
        for (const auto& transfer : transfers) {
            // Stamped first, so that an edit during the copy shows as a change next time.
            if (transfer.tracked) origins[transfer.path].stamp = stamp_of(transfer.host);
            copy_in(transfer, workspace.folder(), interrupt);
            if (!transfer.tracked) continue;
            origins[transfer.path].sha256 =
                sha256_hex_of_file(workspace.folder() / transfer.path, interrupt);
        }
    } catch (...) {
        workspace.discard();
        throw;
    }
    return workspace.commit("import", origins).changed;
}

bool changed_on_host(Workspace& workspace, const Transfer& transfer, const Interrupt& interrupt) {
    const auto origin = workspace.origins().find(transfer.path);
    if (origin == workspace.origins().end()) return true;
    const Origin now{stamp_of(transfer.host), origin->second.sha256};
    if (now.stamp == origin->second.stamp) return false;
    if (now.sha256 != sha256_hex_of_file(transfer.host, interrupt)) return true;
    workspace.commit("import", {{transfer.path, now}});
    return false;
}

std::vector<std::string> matching(const Tree& tree, std::string pattern) {
    for (const std::string_view prefix : {"/workspace/", "./"}) {
        if (pattern.starts_with(prefix)) pattern.erase(0, prefix.size());
    }
    if (pattern.ends_with('/')) pattern.pop_back();
    if (pattern == "." || pattern.empty()) pattern = "*";
    const bool literal = tree.contains(pattern);
    std::vector<std::string> paths;
    for (const auto& [path, entry] : tree) {
        if (literal ? path == pattern || path.starts_with(pattern + "/")
                    : fnmatch(pattern.c_str(), path.c_str(),
                              FNM_PATHNAME | FNM_LEADING_DIR | FNM_PERIOD) == 0) {
            paths.push_back(path);
        }
    }
    return paths;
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
    if (!origins.empty()) workspace.commit("export", origins);
    return written;
}

}  // namespace bancada::workspace

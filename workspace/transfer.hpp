#pragma once

#include "workspace/workspace.hpp"

namespace bancada::workspace {

/// One file or folder to copy between the host and the workspace.
struct Transfer {
    fs::path host;
    std::string path;
    /// It lies beside the notebook under the same name, and is imported again when it changes.
    bool tracked = false;
};

/// The label of the snapshots that imports make.
inline const std::string kImportLabel = "%import";

/// What a host file, folder or glob stands for, placed at the top of the workspace, or under its
/// own path if it is inside `folder`. Within folders, links and hidden files are left out.
std::vector<Transfer> plan_import(const fs::path& folder, const std::string& pattern);
/// Copies in and commits. Returns the files that changed. Without `overwrite`, a file that the
/// workspace has with other content stops it before anything is copied.
std::vector<std::string> import_files(Workspace& workspace, const std::vector<Transfer>& transfers,
                                      bool overwrite);
/// Whether a tracked file's content differs from when it was last imported or exported. If only
/// its time does, that is recorded, so that it is not read again.
bool changed_on_host(Workspace& workspace, const Transfer& transfer, const Interrupt& interrupt);

/// Writes plaintext out, with the same care for existing files. Returns the files written.
std::vector<fs::path> export_files(Workspace& workspace, const std::vector<Transfer>& transfers,
                                   bool overwrite, const Interrupt& interrupt);

}  // namespace bancada::workspace

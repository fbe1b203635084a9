#pragma once

#include <string>
#include <vector>

#include "kernel/cell/parse.hpp"

namespace bancada::cli {

// Each returns the program's exit status.

/// Registers the kernelspec under `prefix`, or for the user if that is empty.
int install(const std::string& prefix);
/// Builds the sandbox image, and starts sandboxes so that their checkpoints exist.
int setup();
/// Says what is missing and how to fix it.
int doctor(bool runsc_only);

/// Runs one cell in the current folder and prints its outputs. `workspace` may be empty.
int ask(const std::string& text, const std::string& workspace);
/// The same for one magic, whose arguments are taken as they are.
int run_magic(const cell::MagicCall& magic, const std::string& workspace);

/// Compares bancada.lock with the notebooks in the current folder.
int check_lock(bool prune);

int show_key();
int back_up_key(const std::string& file);
int restore_key(const std::string& file);
/// Makes a new key, and moves the vault and the workspaces under `folders` to it.
int rotate_key(const std::vector<std::string>& folders, bool forget_old);
int set_passphrase(bool remove);

}  // namespace bancada::cli

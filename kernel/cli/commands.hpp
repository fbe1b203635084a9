#pragma once

#include <string>

namespace bancada::cli {

// Each returns the program's exit status.

/// Registers the kernelspec under `prefix`, or for the user if that is empty.
int install(const std::string& prefix);
/// Builds the sandbox image, and starts sandboxes so that their checkpoints exist.
int setup();
/// Says what is missing and how to fix it.
int doctor(bool runsc_only);
/// Runs one cell in the current folder and prints its outputs.
int ask(const std::string& text);

}  // namespace bancada::cli

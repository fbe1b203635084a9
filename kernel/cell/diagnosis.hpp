#pragma once

#include "kernel/cell/bench.hpp"
#include "kernel/packages/layers.hpp"

/// What a failed attempt calls for, other than new code.
namespace bancada::cell {

/// The package whose absence stopped the code. The code itself must name it.
std::optional<packages::Order> missing_package(const Code& code, const output::Failure& failure);
/// Whether the code runs tests or a build.
bool runs_checks(const Code& code);
/// Whether it is the tests or the build that failed, which is a result and nothing to repair.
bool check_failed(const Code& code, const Attempt& attempt);
/// What to tell the user of requests that were blocked; empty if none was.
std::string explain_blocked(const Code& code, const sandbox::Traffic& traffic);

/// Whether a file that is not there may be the cause. Bash gives no more than its status.
bool lacks_a_file(const output::Failure& failure);

}  // namespace bancada::cell

#pragma once

#include "kernel/cell/session.hpp"

namespace bancada::cell {

// Each adds a line to the file that the audit_log setting names, if it names one.

/// Throws if the line cannot be written, so that nothing runs unrecorded.
void log_code(const Call& call, const Code& code, const std::string& model);
/// The same.
void log_magic(const Call& call, const MagicCall& magic);
/// Shows a notice instead, since the cell has run by now.
void log_receipt(const Call& call, const nlohmann::json& receipt,
                 const std::optional<output::Failure>& failure);

}  // namespace bancada::cell

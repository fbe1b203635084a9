#pragma once

#include "kernel/cell/magics.hpp"
#include "kernel/cell/session.hpp"

namespace bancada::cell {

/// Shows a line of text, as a magic that has succeeded.
Outcome say(const Call& call, const std::string& text);

// audit.cpp
Outcome audit(const Call& call, const MagicCall& magic);

// budget.cpp
Outcome budget(const Call& call, const MagicCall& magic);

// code.cpp
Outcome show_code(const Call& call, const MagicCall& magic);
Outcome pin_code(const Call& call, const MagicCall& magic);
Outcome regenerate(const Call& call, const MagicCall& magic);

// file.cpp
Outcome list_files(const Call& call, const MagicCall& magic);
Outcome import_files(const Call& call, const MagicCall& magic);
Outcome remove_files(const Call& call, const MagicCall& magic);
Outcome export_files(const Call& call, const MagicCall& magic);

// history.cpp
Outcome show_history(const Call& call, const MagicCall& magic);
Outcome show_diff(const Call& call, const MagicCall& magic);
Outcome undo(const Call& call, const MagicCall& magic);

// model.cpp
Outcome choose_model(const Call& call, const MagicCall& magic);
Outcome list_models(const Call& call, const MagicCall& magic);
Outcome choose_privacy(const Call& call, const MagicCall& magic);
Outcome show_sent(const Call& call, const MagicCall& magic);

// network.cpp
Outcome allow(const Call& call, const MagicCall& magic);

// package.cpp
Outcome install(const Call& call, const MagicCall& magic);

// remote.cpp
Outcome upload(const Call& call, const MagicCall& magic);
Outcome download(const Call& call, const MagicCall& magic);

// secret.cpp
Outcome manage_secrets(const Call& call, const MagicCall& magic);

// workspace.cpp
Outcome choose_workspace(const Call& call, const MagicCall& magic);
Outcome mount(const Call& call, const MagicCall& magic);

// variable.cpp
Outcome list_variables(const Call& call, const MagicCall& magic);
Outcome reset_variables(const Call& call, const MagicCall& magic);

}  // namespace bancada::cell

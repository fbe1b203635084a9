#pragma once

#include "kernel/cell/magics.hpp"
#include "kernel/cell/session.hpp"

namespace bancada::cell {

// code_magics.cpp
Outcome choose_model(const Call& call, const MagicCall& magic);
Outcome show_code(const Call& call, const MagicCall& magic);
Outcome pin_code(const Call& call, const MagicCall& magic);
Outcome regenerate(const Call& call, const MagicCall& magic);

// file_magics.cpp
Outcome list_files(const Call& call, const MagicCall& magic);
Outcome import_files(const Call& call, const MagicCall& magic);
Outcome export_files(const Call& call, const MagicCall& magic);

// variable_magics.cpp
Outcome list_variables(const Call& call, const MagicCall& magic);
Outcome reset_variables(const Call& call, const MagicCall& magic);

}  // namespace bancada::cell

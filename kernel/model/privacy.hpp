#pragma once

#include "kernel/model/prompt.hpp"
#include "kernel/model/vocabulary.hpp"

namespace bancada::model {

enum class Privacy { Schema, Names, Samples };

/// `setting` is "default", which gives samples to `local/` alone, or a level's name.
Privacy privacy_for(const std::string& setting, const std::string& model);

/// Adds the header of a table that the user brought, unless it may be a row of data.
void learn_header(const nlohmann::json& table, Vocabulary& known);
/// Adds what later cells need of code that has run.
void learn_code(const Turn& turn, Vocabulary& known);

/// What a model may be told of `context`. Every value in a prompt comes through here.
Context disclose(Context context, Privacy level, const Vocabulary& known);
std::string disclose_error(const std::string& error, Privacy level, const Vocabulary& known);

}  // namespace bancada::model

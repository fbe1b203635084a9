#pragma once

#include "kernel/privacy/context.hpp"
#include "kernel/privacy/vocabulary.hpp"
#include "kernel/settings/team_policy.hpp"

/// The one gate between data and a prompt.
namespace bancada::privacy {

enum class Level { Schema, Names, Samples, Results };

/// `setting` is a level's name, or "default", which gives results to the embedded model alone.
Level level_for(const std::string& setting, bool is_local_model, const TeamPolicy& policy);

/// What a model may be told of a `Context`. Prompts are made only from this.
class Disclosed {
public:
    /// What the user has shared reaches only the `model` that they shared it with.
    Disclosed(Context context, Level level, const Vocabulary& typed, const std::string& model = "");

    const Context& context() const { return context_; }
    /// Sentences on where the user's own words occur in the data.
    const std::vector<std::string>& hints() const { return hints_; }
    bool names_withheld() const { return names_withheld_; }

private:
    Context context_;
    std::vector<std::string> hints_;
    bool names_withheld_ = false;
};

bool may_hold_a_value(const guest::Token& token);
bool may_send(const Output& output, Level level, const std::string& model);
Code disclose_code(const Turn& turn, Level level, const Vocabulary& known);
std::string disclose_error(const std::string& error, Level level, const Vocabulary& known);
/// Its values only at `Results`. Below `Samples`, no count, nor a word that `code` does not have.
guest::Doubt disclose_doubt(guest::Doubt doubt, const Code& code, Level level);
/// For the audit log: the code with no string, comment or long number, whoever wrote them.
std::string without_values(const std::vector<guest::Token>& code);

/// Adds the header of a table that the user brought, unless it may be a row of data.
void learn_header(const guest::Summary& table, Vocabulary& known);
/// Adds the names in a database that the user has just opened.
void learn_schema(const std::vector<guest::TableSchema>& tables, Vocabulary& known);
/// Adds what later cells need of code that has run.
void learn_code(const Turn& turn, Vocabulary& known);

}  // namespace bancada::privacy

#pragma once

#include <deque>

#include "kernel/cell/parse.hpp"
#include "kernel/cell/tables.hpp"
#include "kernel/cell/trail.hpp"
#include "kernel/model/models.hpp"
#include "kernel/model/privacy.hpp"
#include "kernel/packages/layers.hpp"

namespace bancada::cell {

/// A prose cell that has run, for %code, %pin and %regenerate.
struct ProseRun {
    int number;
    Cell cell;
    Visit visit;
    std::optional<Code> code{};
    bool saw_values = false;
};

struct SentRequest {
    int cell;
    std::string url;
    std::string body;  ///< Its start, if it is very long.
    std::size_t bytes;
};

/// All that one kernel holds. Members end in reverse order: sandboxes before their folders.
struct Session {
    Session(fs::path notebook_folder, Settings chosen, const Interrupt& stop);
    void remember_sent(SentRequest request);
    /// For later prompts.
    void remember_turn(model::Turn turn);
    void remember_prose(ProseRun run);

    const Interrupt& interrupt;
    const fs::path folder;
    const Settings settings;
    workspace::MemoryFolder memory;
    workspace::KeySafe keys;
    Secrets secrets;
    Bench bench;
    std::vector<sandbox::Grant> grants;
    packages::Chores chores;
    packages::Layers layers;
    Tables tables;
    model::Models models;
    std::string model, privacy;
    model::Ledger ledger;
    Caps caps;
    model::Vocabulary vocabulary;
    bool told_of_withholding = false;
    std::deque<SentRequest> sent;
    Lock lock;
    Trail trail;
    std::vector<model::Turn> earlier;
    std::deque<ProseRun> prose_runs;
};

/// Where the workspace of that name is stored; throws on a name that could not be a file's.
fs::path store_of(const fs::path& notebook_folder, const std::string& name);

/// Lets a locked key ask through a front end, for as long as this lives.
class PassphrasePrompt {
public:
    PassphrasePrompt(workspace::KeySafe& keys, const output::Frontend& frontend);
    PassphrasePrompt(const PassphrasePrompt&) = delete;
    PassphrasePrompt& operator=(const PassphrasePrompt&) = delete;
    ~PassphrasePrompt() { keys_.ask_passphrase = nullptr; }

private:
    workspace::KeySafe& keys_;
};

struct Request {
    std::string text;
    int number = 0;
    CellIdentity identity{};
    /// False for a front end's own requests, which never reach a model.
    bool from_user = true;
};

/// What a step of a cell works with.
struct Call {
    Session& session;
    const Request& request;
    output::Frontend& frontend;
};

std::optional<output::Failure> run_magic(const Call& call, const MagicCall& magic);

/// Runs a cell and shows all its outputs, its error too. Returns the failure, if any.
std::optional<output::Failure> execute(const Call& call);

/// Shows the exception being handled as a cell's error.
output::Failure report_exception(output::Frontend& frontend);

}  // namespace bancada::cell

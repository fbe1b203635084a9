#include "kernel/cell/way.hpp"

#include <fmt/format.h>

#include "kernel/cell/audit_log.hpp"
#include "kernel/cell/author.hpp"
#include "kernel/cell/diagnosis.hpp"
#include "kernel/cell/near_miss.hpp"
#include "kernel/cell/receipt.hpp"
#include "kernel/cell/repair_guard.hpp"
#include "kernel/cell/show_files.hpp"
#include "kernel/cell/staleness.hpp"
#include "kernel/cell/supplies.hpp"
#include "kernel/output/views.hpp"

namespace bancada::cell {
namespace {

std::string quoted_lines(const std::vector<std::string>& names) {
    std::string text;
    for (const auto& name : names) text += "\n\"" + name + "\"";
    return text;
}

class Way {
public:
    Way(const Call& call, const Cell& cell, const Visit& visit, bool regenerate)
        : call_(call),
          session_(call.session),
          cell_(cell),
          visit_(visit),
          regenerate_(regenerate),
          mentions_(cell.body + quoted_lines(cell.attached),
                    cell.literal && cell.language == Language::Bash),
          commentary_(call.frontend),
          supplies_(call, commentary_) {}

    std::optional<output::Failure> follow() {
        try {
            if (call_.request.from_user) session_.vocabulary.learn(cell_.text);
            secrets_ = session_.secrets.grant(cell_.secrets);
            import_named_files();
            find_packages();
            if (cell_.literal) {
                run({cell_.language.value_or(Language::Python), cell_.body});
            } else if (const auto entry = regenerate_ ? std::nullopt : lock_hit()) {
                replay(*entry);
            } else {
                write_run_and_repair();
            }
            const auto entry = new_lock_entry();  // of the data as the code found it
            if (code_) commit_or_discard(*code_);
            if (entry) lock(*entry);
            point_at_near_miss();
            if (attempt_.failure) call_.frontend.error(*attempt_.failure);
        } catch (const std::exception&) {
            commentary_.abandon();
            attempt_.failure = report_exception(call_.frontend);
        }
        remember();
        const output::Display receipt = receipt_.display();
        log_receipt(call_, receipt.metadata.at("bancada"), attempt_.failure);
        call_.frontend.display(receipt);
        return attempt_.failure;
    }

private:
    void import_named_files() {
        receipt_.imported =
            import_named(session_.bench.refreshed_workspace(), session_.folder, mentions_,
                         session_.bench.attachments(), session_.interrupt);
    }

    void find_packages() {
        layers_ = cell_.clean ? supplies_.from_manifests(mentions_) : supplies_.from_lock();
    }

    std::optional<LockEntry> lock_hit() {
        const auto entries = session_.lock.find(cell_.text);
        if (entries.empty()) return std::nullopt;
        const bool names_a_file =
            std::ranges::any_of(session_.bench.visible_files(),
                                [&](auto& file) { return mentions_.names(file.first); });
        const Variables& variables = session_.bench.variables();
        auto entry =
            session_.trail.choose(visit_, entries, names_a_file, session_.settings.frozen,
                                  [&](const std::string& name) { return variables.has(name); });
        const std::string stale = entry ? why_stale(session_, cell_, *entry) : "";
        if (stale.empty()) return entry;
        if (session_.settings.frozen) {
            throw Error("FrozenError", stale +
                                           " The locked code uses it. Mend the data, or run the "
                                           "cell once without BANCADA_FROZEN.");
        }
        commentary_.keep(
            output::notice(stale + " The locked code used it, so new code is written."));
        return std::nullopt;
    }

    void replay(const LockEntry& entry) {
        receipt_.written_by = entry.written_by;
        saw_values_ = entry.saw_values;
        commentary_.keep(output::code_view(entry.code, "Code, from bancada.lock"));
        run(entry.code);
        if (attempt_.failure && worth_repairing(entry.code)) {
            attempt_.failure->traceback = attempt_.failure->lines();
            attempt_.failure->traceback.emplace_back(
                "\nThis code was replayed from bancada.lock. Run the cells that it builds on, "
                "edit the cell, or run %regenerate.");
        }
    }

    /// A blocked host needs a grant, a mistyped name needs the user, and a failing test is the
    /// answer: new code would only hide them.
    bool worth_repairing(const Code& code) const {
        return attempt_.code_at_fault && attempt_.traffic.blocked.empty() &&
               !check_failed(code, attempt_) && near_miss().empty();
    }

    std::string near_miss() const {
        if (!receipt_.removed.empty()) return "";
        if (attempt_.failure ? !lacks_a_file(*attempt_.failure) : cell_.literal || cell_.clean)
            return "";
        return suggest_file(cell_.body, session_.bench, session_.folder);
    }

    void point_at_near_miss() {
        const std::string suggestion = near_miss();
        if (suggestion.empty()) return;
        if (!attempt_.failure) return call_.frontend.display(output::notice(suggestion));
        if (attempt_.failure->message.find("Did you mean") != std::string::npos) return;
        attempt_.failure->message += " " + suggestion;
        if (!attempt_.failure->traceback.empty()) attempt_.failure->traceback.push_back(suggestion);
    }

    void write_run_and_repair() {
        if (session_.settings.frozen) {
            throw Error("FrozenError",
                        "This cell is not in bancada.lock, and BANCADA_FROZEN forbids asking a "
                        "model. Run it once without that setting, and keep the lock.");
        }
        Author author(call_, cell_, mentions_, commentary_, receipt_);
        while (const auto code = author.write(regenerate_)) {
            saw_values_ = author.saw_values();
            commentary_.keep(output::code_view(*code, "Code, by " + receipt_.model));
            run(*code);
            if (!attempt_.failure || !worth_repairing(*code) ||
                receipt_.attempts == session_.settings.attempts) {
                return;
            }
            const output::Failure failure = *attempt_.failure;
            guard_.repair_follows(session_.bench.discard());
            commentary_.start_over(output::code_view(
                *code, fmt::format("Attempt {} failed with {}: {}", receipt_.attempts, failure.name,
                                   shorten(split(failure.message, '\n')[0], 120))));
            author.tell(*code, failure, attempt_.line);
            attempt_ = {.failure = failure};  // stands if the model now gives up
        }
    }

    void run(const Code& code) {
        code_ = code;
        receipt_.language = tag_of(code.language);
        log_code(call_, code, receipt_.model);
        for (std::set<std::string> offered;;) {
            attempt_ = session_.bench.run({code, call_.request.number, !cell_.literal, cell_.keep,
                                           cell_.clean, secrets_, session_.grants, layers_},
                                          call_.frontend);
            receipt_.add(attempt_.traffic, session_.secrets.mask());
            const auto order =
                attempt_.failure ? missing_package(code, *attempt_.failure) : std::nullopt;
            if (!order || !offered.insert(order->specs[0]).second) break;
            if (cell_.literal || !supplies_.offer(*order)) {
                commentary_.keep(output::notice(
                    order->specs[0] + " is not installed. If that is the package you want, run: " +
                    magic_for(*order)));
                break;
            }
            session_.bench.discard();
            commentary_.clear_output();
            find_packages();
        }
        if (const auto text = explain_blocked(code, attempt_.traffic); !text.empty()) {
            call_.frontend.display(output::notice(session_.secrets.mask().apply(text)));
        }
    }

    void commit_or_discard(const Code& code) {
        if (cell_.clean || (attempt_.failure && (!cell_.keep || session_.interrupt.requested()))) {
            receipt_.failed = true;
            receipt_.discarded = session_.bench.discard();
            if (attempt_.failure) return;
            for (const auto& path : receipt_.discarded) guard_.check(code, path);
            return;
        }
        const auto vet = [&](const workspace::Changes& changes) {
            for (const auto& [path, entry] : changes) {
                if (entry != workspace::entry_at(session_.bench.workspace().tree(), path))
                    guard_.check(code, path);
            }
        };
        const auto committed =
            session_.bench.commit(attempt_, call_.request.number, cell_.text, vet);
        receipt_.changed = committed.changed;
        receipt_.removed = committed.removed;
        show_commit(call_, committed);
    }

    std::optional<LockEntry> new_lock_entry() {
        if (!code_ || receipt_.model.empty() ||
            (attempt_.failure && !check_failed(*code_, attempt_)))
            return std::nullopt;
        return LockEntry{cell_.text,     *code_,
                         receipt_.model, {},
                         attempt_.used,  columns_used(session_, *code_, attempt_.used),
                         saw_values_,    hash_of_attached(session_, cell_)};
    }

    void lock(LockEntry entry) {
        try {
            entry.place = session_.trail.claim(visit_);
            put_in_lock(session_, entry);
        } catch (const std::runtime_error& error) {
            call_.frontend.display(output::notice(
                std::string("The cell ran, but its code is not in the lock. ") + error.what()));
        }
    }

    void remember() {
        if (code_ && !attempt_.failure && !cell_.clean && call_.request.from_user)
            session_.remember_turn({cell_.literal ? "" : cell_.body, *code_, saw_values_});
        if (!cell_.literal)
            session_.remember_prose({call_.request.number, cell_, visit_, code_, saw_values_});
    }

    const Call& call_;
    Session& session_;
    const Cell& cell_;
    const Visit& visit_;
    bool regenerate_;
    Mentions mentions_;
    Commentary commentary_;
    Supplies supplies_;
    LayerNames layers_;
    RepairGuard guard_{session_.bench.workspace()};
    workspace::Vault::Values secrets_;
    Receipt receipt_;
    std::optional<Code> code_;
    bool saw_values_ = false;  ///< The model that wrote `code_` did.
    Attempt attempt_;
};

}  // namespace

void put_in_lock(Session& session, const LockEntry& entry) {
    if (const auto secret =
            session.secrets.mask().find_whole(entry.text + "\n" + entry.code.source)) {
        throw Error("SecretError", "The cell holds the secret " + *secret +
                                       ", and bancada.lock is not encrypted. "
                                       "Take it out, and start the cell with: %secret grant " +
                                       *secret);
    }
    session.lock.put(entry);
}

std::optional<output::Failure> run_cell(const Call& call, const Cell& cell, const Visit& visit,
                                        bool regenerate) {
    return Way(call, cell, visit, regenerate).follow();
}

}  // namespace bancada::cell

#include "kernel/cell/audit_log.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>

#include "base/bytes.hpp"
#include "kernel/output/highlight.hpp"
#include "kernel/output/views.hpp"
#include "kernel/settings/team_policy.hpp"

namespace bancada::cell {
namespace {

using nlohmann::json;

constexpr int kFormatVersion = 1;
constexpr std::size_t kMaxCodeBytes = 20'000;

void append(const Call& call, const char* event, json line) {
    const fs::path& file = call.session.settings.audit_log;
    const auto now =
        std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
    line.update({{"version", kFormatVersion},
                 {"time", fmt::format("{:%FT%T}Z", now)},
                 {"event", event},
                 {"user", team_policy().user},
                 {"kernel", getpid()},
                 {"notebook", (call.session.folder / call.request.identity.notebook).string()},
                 {"cell", call.request.number}});
    try {
        // One write to a file opened for appending, so kernels' lines do not mix.
        write_all(open_file(file, O_WRONLY | O_CREAT | O_APPEND).get(),
                  line.dump(-1, ' ', false, json::error_handler_t::replace) + "\n");
    } catch (const std::system_error& error) {
        throw Error("PolicyError", std::string("The audit log cannot be written: ") + error.what() +
                                       ". Tell your administrator.");
    }
}

/// Values that were typed or that a model quoted stand in strings, comments, long numbers and
/// here-documents.
std::string without_values(const Code& code) {
    Code shown{code.language, shorten(code.source, kMaxCodeBytes)};
    if (const auto at = shown.source.find("<<");
        code.language == Language::Bash && at != std::string::npos) {
        shown.source.replace(at + 2, std::string::npos, "…");
    }
    std::string text;
    for (const auto& [kind, part] : output::highlight(shown)) {
        const bool is_value = kind == "comment" || (kind == "number" && part.size() > 2);
        text += kind == "string" ? "\"…\"" : is_value ? "…" : part;
    }
    return text;
}

}  // namespace

void log_code(const Call& call, const Code& code, const std::string& model) {
    if (call.session.settings.audit_log.empty()) return;
    const Code masked{code.language, call.session.secrets.mask().apply(code.source)};
    append(call, "code",
           {{"language", tag_of(code.language)},
            {"code", without_values(masked)},
            {"sha256", sha256_hex(masked.source)},
            {"model", model.empty() ? json() : json(model)}});
}

void log_magic(const Call& call, const MagicCall& magic) {
    if (call.session.settings.audit_log.empty()) return;
    // A value typed after "%secret set NAME" by mistake is in no mask.
    json arguments = magic.name == "%secret" ? json::array() : json(magic.arguments);
    call.session.secrets.mask().apply_within(arguments);
    append(call, "magic", {{"name", magic.name}, {"arguments", std::move(arguments)}});
}

void log_receipt(const Call& call, const json& receipt,
                 const std::optional<output::Failure>& failure) {
    if (call.session.settings.audit_log.empty()) return;
    // Code chooses the names of files, errors and blocked hosts, and could put data in them.
    json line{{"ok", !failure}, {"blocked", receipt.at("blocked").size()}};
    for (const char* name : {"model", "replayed", "attempts", "tokens", "cost", "seconds", "hosts"})
        line[name] = receipt.at(name);
    try {
        append(call, "receipt", std::move(line));
    } catch (const Error& error) {
        call.frontend.display(output::notice(error.what()));
    }
}

}  // namespace bancada::cell

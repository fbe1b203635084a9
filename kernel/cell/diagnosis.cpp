#include "kernel/cell/diagnosis.hpp"

namespace bancada::cell {
namespace {

using packages::Manager;

/// The words of `text`, each between spaces, so that ["npm", "test"] reads as "npm test".
std::string words_of(std::string_view text) {
    std::string words = " ";
    for (const char c : text) {
        if (is_word_byte(c)) {
            words += c;
        } else if (words.back() != ' ') {
            words += ' ';
        }
    }
    return words + " ";
}

bool says_any(const Code& code, std::initializer_list<std::string_view> phrases) {
    const std::string words = words_of(code.source);
    return std::ranges::any_of(phrases, [&](auto phrase) {
        return words.find(" " + std::string(phrase)) != std::string::npos;
    });
}

std::string quoted_after(const std::string& message, std::string_view opening) {
    const auto at = message.find(opening);
    if (at == std::string::npos) return "";
    const auto start = at + opening.size();
    return message.substr(start, message.find('\'', start) - start);
}

}  // namespace

std::optional<packages::Order> missing_package(const Code& code, const output::Failure& failure) {
    std::string module = quoted_after(failure.message, "No module named '");
    Manager manager = Manager::Pip;
    if (code.language == Language::JavaScript) {
        manager = Manager::Npm;
        module = quoted_after(failure.message, "Cannot find module '") +
                 quoted_after(failure.message, "Cannot find package '");
        module.resize(std::min(
            module.size(), module.find('/', module.starts_with('@') ? module.find('/') + 1 : 0)));
    } else if (module.find('.') != std::string::npos) {
        return std::nullopt;  // the package is there, and has no such part
    }
    // A name that the code worked out could carry data to the index.
    if (!packages::is_spec(manager, module) ||
        words_of(code.source).find(words_of(module)) == std::string::npos)
        return std::nullopt;
    return packages::Order{
        manager, {manager == Manager::Pip ? packages::package_of_module(module) : module}};
}

bool runs_checks(const Code& code) {
    return says_any(code,
                    {"run_tests ", "run_build ", "pytest ", "unittest ", "def test_", "node test ",
                     "node assert ", "npm test ", "npm run ", "cmake ", "m build ", "pip wheel ",
                     "gcc ", "tox ", "run make ", "call make ", "output make ", "Sync make "}) ||
           (code.language == Language::Bash && says_any(code, {"make "}));
}

bool check_failed(const Code& code, const Attempt& attempt) {
    static const std::set<std::string> verdicts{"ExitStatus", "SystemExit", "CalledProcessError",
                                                "AssertionError"};
    if (!attempt.failure || !attempt.code_at_fault) return false;
    const bool is_verdict = verdicts.contains(attempt.failure->name) ||
                            attempt.failure->message.starts_with("Command failed");
    return attempt.check_failed || (is_verdict && runs_checks(code));
}

bool lacks_a_file(const output::Failure& failure) {
    return failure.name == "FileNotFoundError" || failure.name == "ExitStatus" ||
           failure.message.find("ENOENT") != std::string::npos ||
           failure.message.find("No files found") != std::string::npos;  // DuckDB
}

std::string explain_blocked(const Code& code, const sandbox::Traffic& traffic) {
    if (traffic.blocked.empty()) return "";
    if (says_any(code, {"pip install ", "pip3 install ", "npm install ", "npm i ", "npm ci ",
                        "conda install ", "mamba install "})) {
        return "A cell cannot install packages. Use %pip install NAME, %npm install NAME or %conda "
               "install NAME.";
    }
    std::string text = "Blocked a request", line = "%allow";
    std::size_t shown = 0;
    for (const auto& [grant, name] : traffic.blocked) {
        if (++shown > 5) break;
        if (!name.empty())
            text += " (" + name + " is at a private address, which needs a grant of its own)";
        line += " " + grant;
    }
    return text + ". If you trust that host with this workspace, run: " + line;
}

}  // namespace bancada::cell

#include "base/conda.hpp"

#include "base/process.hpp"
#include "base/text.hpp"

namespace bancada {

fs::path companion_program(const std::string& name) {
    const fs::path beside_us = fs::read_symlink("/proc/self/exe").parent_path();
    if (auto program = find_program(name, {beside_us, BANCADA_COMPANION_DIR})) return *program;
    throw Error("SetupError", name + " is not installed. Run ./run setup in bancada's folder.");
}

void create_environment(const fs::path& spec, const fs::path& prefix,
                        const std::vector<std::string>& options, const Interrupt& interrupt) {
    // micromamba writes a scratch file beside the spec, whose own folder may be read-only.
    fs::create_directories(prefix.parent_path());
    const fs::path copy = prefix.string() + ".yml";
    fs::copy_file(spec, copy, fs::copy_options::overwrite_existing);
    Command command{
        {companion_program("micromamba"), "create", "--yes", "--prefix", prefix, "--file", copy}};
    command.arguments.insert(command.arguments.end(), options.begin(), options.end());
    // conda-forge's build trusts only the certificates beside it, unless told otherwise.
    if (const auto bundle = environment("SSL_CERT_FILE"); !bundle.empty()) {
        command.arguments.insert(command.arguments.end(), {"--ssl-verify", bundle});
    }
    const auto result = run_program(command, interrupt);
    fs::remove(copy);
    if (result.status != 0) {
        throw Error("SetupError", "micromamba could not install " + spec.string() +
                                      ". Check the network and the free disk space, then try "
                                      "again. It said:\n" +
                                      result.output);
    }
}

}  // namespace bancada

#include "kernel/model/openvino.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "base/bytes.hpp"
#include "base/conda.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "kernel/settings/settings.hpp"

namespace bancada::model {
namespace {

fs::path openvino_packages() {
    return share_folder() / "openvino.yml";
}

std::vector<std::string> server_program(const fs::path& prefix) {
    return {prefix / "bin/python", "-I", "-B", share_folder() / "model_server/model_server.py"};
}

/// Changes with all that the converted weights and the stored prompts depend on.
std::string conversion_key(const fs::path& weights) {
    Sha256 hash;
    hash.add(fmt::format("{} {} {}", weights.string(), fs::file_size(weights),
                         fs::last_write_time(weights).time_since_epoch().count()));
    hash.add(read_file(openvino_packages()));
    for (const char* source :
         {"convert.py", "graph.py", "linear.py", "network.py", "processor.py", "weights.py"})
        hash.add(read_file(share_folder() / "model_server/bancada_model" / source));
    return hash.hex().substr(0, 16);
}

/// Each is as large as its weights. Those of a deleted file go too, and any left unfinished.
void remove_outdated_conversions(const fs::path& folders, const fs::path& weights) {
    for (const auto& folder : fs::directory_iterator(folders)) {
        const fs::path source = folder.path() / "source";
        if (!fs::exists(source) || fs::equivalent(source, weights)) remove_tree(folder);
    }
}

}  // namespace

OpenVinoModel::OpenVinoModel(const fs::path& weights, fs::path cache)
    : weights_(fs::canonical(weights)),
      cache_(std::move(cache)),
      folder_(cache_ / "converted" / conversion_key(weights_)) {}

bool OpenVinoModel::is_prepared() const {
    return fs::exists(folder_ / "graph.xml") &&
           find_cached_environment(openvino_packages(), cache_);
}

std::string OpenVinoModel::obstacle() const {
    return fs::exists(folder_ / "obstacle") ? read_file(folder_ / "obstacle") : "";
}

void OpenVinoModel::prepare(const Progress& progress, const Interrupt& interrupt) const {
    if (is_prepared() || !obstacle().empty()) return;
    auto arguments = server_program(cached_environment(
        openvino_packages(), cache_, [&] { progress.status("Installing OpenVINO (once)…"); },
        interrupt));
    const fs::path folders = folder_.parent_path(), unfinished = folders / "unfinished";
    fs::create_directories(folders);
    const Fd lock = lock_path(folders, &interrupt);
    if (fs::exists(folder_)) return;  // another kernel made it meanwhile
    remove_outdated_conversions(folders, weights_);
    remove_tree(unfinished);
    const OwnedFolder scratch(unfinished);
    arguments.insert(arguments.end(), {"prepare", weights_, unfinished});
    const Completed result = run_program({arguments}, interrupt, [&] {
        progress.status("Preparing the model for this processor (once)…");
    });
    if (result.status != 0) {
        throw Error("ModelError",
                    "The weights could not be converted. Check the free memory and disk space. " +
                        std::string(split(trim(result.output), '\n').back()));
    }
    for (const auto& file : fs::directory_iterator(unfinished))
        fsync(open_file(file, O_RDONLY).get());
    fs::create_symlink(weights_, unfinished / "source");
    fs::permissions(unfinished, fs::status(folders).permissions());
    fs::rename(unfinished, folder_);
}

std::vector<std::string> OpenVinoModel::arguments(const fs::path& socket,
                                                  std::uint64_t context) const {
    auto all = server_program(cached_environment(openvino_packages(), cache_, [] {}, Interrupt()));
    all.insert(all.end(), {"serve", folder_, socket, "--context", std::to_string(context),
                           "--threads", environment("LLAMA_ARG_THREADS", "0")});
    return all;
}

}  // namespace bancada::model

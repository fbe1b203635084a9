#include "kernel/model/weights.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "base/bytes.hpp"
#include "base/conda.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "kernel/model/hub.hpp"
#include "kernel/settings/settings.hpp"

namespace bancada::model {
namespace {

/// OpenVINO's are made from these, so they must have lost next to nothing.
const std::string kQuantisation = "q8_0";

/// Data that the converter reads. Code and pickles in a repository are never downloaded.
bool converter_needs(const HubFile& file) {
    const auto extension = fs::path(file.name).extension();
    return extension == ".safetensors" || extension == ".json" || extension == ".txt" ||
           extension == ".model" || extension == ".jinja";
}

void convert(const fs::path& source, const fs::path& output, const fs::path& cache,
             const Progress& progress, const Interrupt& interrupt) {
    const fs::path prefix = cached_environment(
        share_folder() / "converter.yml", cache,
        [&] { progress.status("Installing llama.cpp's converter (once)…"); }, interrupt);
    const auto result =
        run_program({{prefix / "bin/python", "-I", prefix / "bin/convert_hf_to_gguf.py", source,
                      "--outtype", kQuantisation, "--outfile", output}},
                    interrupt, [&] { progress.status("Converting the model to GGUF (once)…"); });
    if (result.status != 0) {
        throw Error("ModelError",
                    "llama.cpp's converter failed. Check the free disk space and run "
                    "the cell again, or choose another model with %model. It said:\n" +
                        result.output);
    }
    fsync(open_file(output, O_RDONLY).get());
}

void announce_download(const std::vector<HubFile>& files, const fs::path& folder,
                       const Progress& progress) {
    std::uint64_t bytes = 0;
    for (const HubFile& file : files) bytes += file.size;
    progress.notice(fmt::format(
        "The embedded model {} is downloaded once: {}, into {}. To use another, interrupt "
        "this and choose it with %model or --model.",
        files[0].repository, human_size(bytes), folder.string()));
}

void fetch_weights(Hub& hub, const std::string& repository, const fs::path& target,
                   const fs::path& cache, const Progress& progress, const Interrupt& interrupt) {
    const auto files = hub.list(repository);
    const auto ending_in = [&](const std::string& suffix) {
        return std::ranges::find_if(
            files, [&](const HubFile& file) { return lower(file.name).ends_with(suffix); });
    };
    const auto gguf = ending_in(kQuantisation + ".gguf");
    if (gguf == files.end() && ending_in(".safetensors") == files.end()) {
        throw NotServed("it has no weights that llama.cpp can use");
    }

    const fs::path folder =
        target.parent_path() / ("download-" + sha256_hex(repository).substr(0, 16));
    fs::create_directories(folder);
    const Fd lock = lock_path(target.parent_path(), &interrupt);
    if (fs::exists(target)) return;  // another kernel got it meanwhile
    std::vector<HubFile> needed;
    std::ranges::copy_if(files, std::back_inserter(needed), [&](const HubFile& file) {
        return gguf == files.end() ? converter_needs(file) : file.name == gguf->name;
    });
    announce_download(needed, target.parent_path(), progress);
    for (const HubFile& file : needed) hub.download(file, folder);
    if (gguf == files.end()) convert(folder, folder / "converted.gguf", cache, progress, interrupt);
    fs::rename(folder / (gguf == files.end() ? "converted.gguf" : gguf->name), target);
    remove_tree(folder);
}

}  // namespace

fs::path weights_file(const LocalModel& model, const fs::path& cache) {
    return cache / "models" / (model.name + "-" + kQuantisation + ".gguf");
}

Weights obtain_weights(const std::vector<LocalModel>& tiers, const fs::path& cache,
                       const Progress& progress, const Interrupt& interrupt) {
    std::vector<std::string> refused;
    std::string reason;
    Hub hub(progress, interrupt);
    // A passing fault is no reason to download a weaker model, but one that is here can stand in.
    bool online = true;
    for (const auto& model : tiers) {
        const fs::path file = weights_file(model, cache);
        for (const auto& repository : model.repositories) {
            try {
                if (online && !fs::exists(file))
                    fetch_weights(hub, repository, file, cache, progress, interrupt);
            } catch (const NotServed& refusal) {
                reason = refusal.what();
                online = refusal.hub_available;
            }
        }
        if (!fs::exists(file)) {
            refused.push_back("local/" + model.name + " (" + reason + ")");
            continue;
        }
        if (!refused.empty()) {
            progress.notice("The model hub did not serve " + listed(refused) +
                            ". Using the smaller local/" + model.name +
                            " instead; it makes more mistakes.");
        }
        return {model.name, file};
    }
    throw Error("ModelError", "The model hub did not serve " + listed(refused) +
                                  ". Run the cell again later, check the network or HF_ENDPOINT, "
                                  "or choose another model: "
                                  "%model local/PATH.gguf, or %model openai/NAME.");
}

}  // namespace bancada::model

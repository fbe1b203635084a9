#include "sandbox/pool.hpp"

#include "kernel/settings/settings.hpp"
#include "sandbox/job.hpp"
#include "tests/support/support.hpp"

namespace bancada::sandbox {
namespace {

using nlohmann::json;

/// Real runsc, with no Jupyter and no model. The parameter says whether to use checkpoints.
class Sandbox : public testing::TestWithParam<bool> {
protected:
    fs::path folder(const char* name) {
        fs::create_directory(scratch / name);
        return scratch / name;
    }

    std::string bash(const std::string& code, Limits limits = {}) {
        std::string printed;
        Listener listener;
        listener.text = [&](Stream, std::string_view text) { printed += text; };
        const auto container = pool.take(interrupt);
        run_job(*container, {{"type", "run"}, {"language", "bash"}, {"code", code}, {"number", 1}},
                {limits}, listener, interrupt);
        return printed;
    }

    Scratch scratch;
    Interrupt interrupt;
    Pool pool{{share_folder() / "image.yml",
               load_settings().cache,
               folder("state"),
               {share_folder() / "guest", folder("workspace"), folder("variables"),
                folder("outbox"), folder("packages")},
               GetParam()},
              {.size = 1}};
};

TEST_P(Sandbox, AWaitingOneSeesLaterFilesAndNoneSeesAnothersTmp) {
    pool.await(interrupt);
    put(scratch / "workspace/late.txt", "late");
    EXPECT_EQ(bash("cat late.txt; touch /tmp/residue; ls /tmp"), "lateresidue\n");
    EXPECT_EQ(bash("ls /tmp"), "");
}

TEST_P(Sandbox, LimitsEndAJob) {
    EXPECT_THAT(error_of([&] { bash("sleep 60", {std::chrono::seconds(1)}); }),
                HasSubstr("time limit"));
    EXPECT_THAT(error_of([&] { bash("yes", {.printed_bytes = MiB}); }), HasSubstr("printed text"));
}

INSTANTIATE_TEST_SUITE_P(ColdAndRestored, Sandbox, testing::Bool());

TEST(Factory, ADamagedCheckpointIsMadeAnew) {
    const Scratch scratch;
    const fs::path spec = share_folder() / "image.yml";
    const Image real(spec, load_settings().cache), copy(spec, scratch / "cache");
    put(copy.root().parent_path() / "built", "");
    fs::create_symlink(real.root(), copy.root());
    fs::create_directory(scratch / "bin");
    fs::create_symlink(find_runsc(load_settings().cache).program, scratch / "bin/runsc");
    fs::rename(scratch / "bin", scratch / "cache/bin");
    fs::create_directory(scratch / "empty");
    const fs::path empty = scratch / "empty";
    const Mounts mounts{share_folder() / "guest", empty, empty, empty, empty};
    Factory factory({spec, scratch / "cache", scratch.path(), mounts});

    factory.start(mounts, Preload::Core, Interrupt());
    const fs::path state = fs::directory_iterator(copy.checkpoints())->path() / "checkpoint.img";
    put(state, "damaged");
    EXPECT_TRUE(factory.start(mounts, Preload::Core, Interrupt())->running());
    EXPECT_TRUE(factory.restores());
    EXPECT_GT(fs::file_size(state), 1000);
}

}  // namespace
}  // namespace bancada::sandbox

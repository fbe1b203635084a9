#include "workspace/history.hpp"

#include <rapidcheck.h>

#include "tests/support/open_workspace.hpp"

namespace bancada::workspace {
namespace {

class History : public testing::Test {
protected:
    std::int64_t write(const std::string& path, const std::string& content) {
        open.files.check_out();
        put(open / path, content);
        return open.commit().snapshot;
    }
    Contents now() {
        open.files.check_out();
        return open.contents();
    }

    Scratch home;
    OpenWorkspace open{home};
};

TEST_F(History, TakingBackOneStepKeepsAnotherKernelsLaterWork) {
    write("shared", "first");
    const auto step = write("ours", "x");
    const auto clashing = write("shared", "second");
    OpenWorkspace other(home);
    put(other / "shared", "theirs");
    other.commit();
    revert(open.files, step, step, "");
    EXPECT_EQ(revert(open.files, clashing, clashing, "").clashes.at("shared"), "shared.conflict-1");
    EXPECT_EQ(now(), (Contents{{"shared", "theirs"}, {"shared.conflict-1", "first"}}));
}

TEST_F(History, PurgingFreesEveryVersionUnderEveryEarlierName) {
    write("draft", random_bytes(2 * MiB));
    OpenWorkspace behind(home);
    fs::rename(open / "draft", open / "data");
    open.commit();
    const auto step = write("kept", "k");
    write("data", random_bytes(2 * MiB));
    remove_files(open.files, {"data"}, false, "");
    EXPECT_GT(fs::file_size(home / "store"), 4 * MiB);
    remove_files(open.files, {"dat*"}, true, "");
    EXPECT_LT(fs::file_size(home / "store"), 100 * KiB);

    behind.files.check_out();
    EXPECT_EQ(behind.contents(), (Contents{{"kept", "k"}}));
    revert(open.files, step, open.files.version(), "");
    EXPECT_THAT(now(), IsEmpty());
}

TEST_F(History, PurgingLeavesACopyUnderAnotherName) {
    write("a", "same");
    write("b", "same");
    remove_files(open.files, {"a"}, true, "");
    EXPECT_EQ(OpenWorkspace(home).contents(), (Contents{{"b", "same"}}));
}

TEST_F(History, ClearingKeepsOnlyTheCurrentFiles) {
    write("a", random_bytes(MiB));
    const auto step = write("a", "small");
    clear_history(open.files);
    EXPECT_LT(fs::file_size(home / "store"), 100 * KiB);
    EXPECT_THAT(revisions(open.files.log()), IsEmpty());
    EXPECT_THAT(error_of([&] { revert(open.files, step, step, ""); }), HasSubstr("no longer"));
    EXPECT_EQ(OpenWorkspace(home).contents(), (Contents{{"a", "small"}}));
}

/// What a workspace should hold, as plain maps.
struct Model {
    Contents working;
    std::map<std::int64_t, Contents> by_version{{0, {}}};

    const Contents& committed() const { return by_version.rbegin()->second; }
};

void edit_at_random(const OpenWorkspace& open, Contents& working) {
    const auto name = rc::gen::element<std::string>("a", "b", "d/a", "d/e/f", "d.x", "\xFF");
    const std::string path = *name, other = *name;
    const int action = *rc::gen::resize(100, rc::gen::inRange(0, 5));
    if (action < 3) {
        put(open / path, working[path] = *rc::gen::arbitrary<std::string>());
    } else if (action == 3) {
        remove_tree(open / path.substr(0, path.find('/')));
        std::erase_if(working, [&](auto& file) {
            return file.first == path || (path.starts_with("d/") && file.first.starts_with("d/"));
        });
    } else if (working.contains(path) && path != other) {
        fs::create_directories((open / other).parent_path());
        fs::rename(open / path, open / other);
        working[other] = working.extract(path).mapped();
    }
}

TEST(Workspace, RandomEditsFailuresRestartsAndUndosMatchASimpleModel) {
    EXPECT_TRUE(rc::check([] {
        const Scratch home;
        auto open = std::make_unique<OpenWorkspace>(home);
        Model model;
        for (int step = 0; step < 30; ++step) {
            const int action = *rc::gen::resize(100, rc::gen::inRange(0, 10));
            const std::int64_t last = open->files.version();
            if (action < 4) {
                edit_at_random(*open, model.working);
            } else if (action < 6) {
                open->commit();
                model.by_version[open->files.version()] = model.working;
            } else if (action == 6) {
                open->files.discard();
            } else if (action == 7) {
                open = std::make_unique<OpenWorkspace>(home);
            } else if (last > 0) {
                const auto first =
                    action == 8
                        ? last
                        : *rc::gen::resize(100, rc::gen::inRange<std::int64_t>(1, last + 1));
                revert(open->files, first, last, "");
                open->files.check_out();
                model.by_version[open->files.version()] = model.by_version.at(first - 1);
            } else {
                continue;
            }
            if (action >= 6) model.working = model.committed();
            RC_ASSERT(open->contents() == model.working);
        }
    }));
}

}  // namespace
}  // namespace bancada::workspace

#include <sys/wait.h>

#include <csignal>
#include <random>
#include <thread>

#include "base/process.hpp"
#include "tests/support/open_workspace.hpp"

namespace bancada::workspace {
namespace {

/// Every file tells which commit it is from, so a mix of two commits shows.
Contents state_of(int number) {
    const std::string text = std::to_string(number);
    std::string large;
    for (int i = 0; i < 500; ++i) large += sha256_hex(text + " " + std::to_string(i));
    return {{"number", text}, {"folder/only-" + text, text}, {"large", large}};
}

/// Commits for ever, and writes a byte to `acknowledged` after each.
[[noreturn]] void keep_committing(const Scratch& home, const fs::path& folder, int number,
                                  int acknowledged) {
    const Interrupt interrupt;
    KeySafe keys({home / "key"}, interrupt);
    Workspace files(home / "store", folder, keys, {}, interrupt);
    files.check_out();
    while (true) {
        remove_tree(folder / "folder");
        for (const auto& [path, content] : state_of(++number)) put(folder / path, content);
        files.commit("test");
        write_all(acknowledged, "+");
    }
}

TEST(Crash, TwoHundredKillsLoseNothingThatWasAcknowledged) {
    const Scratch home;
    std::mt19937 random(4);  // NOLINT(bugprone-random-generator-seed): so that a failure repeats
    int number = 0, inside_a_transaction = 0;
    for (int round = 0; round < 200; ++round) {
        const Scratch checkout;
        Pipe pipe;
        const pid_t child = checked(fork(), "fork");
        if (child == 0) {
            try {
                keep_committing(home, checkout.path(), number, pipe.write_end.get());
            } catch (...) {
                _exit(1);
            }
        }
        pipe.write_end = Fd();
        // The first rounds end while the key and the store are being made. The others end at some
        // point of a commit, going by how long the one before it took.
        std::string first = read_up_to(pipe.read_end.get(), round < 20 ? 0 : 1);
        const auto start = std::chrono::steady_clock::now();
        first += read_up_to(pipe.read_end.get(), first.size());
        const auto span = round < 20 ? std::chrono::milliseconds(round)
                                     : std::chrono::steady_clock::now() - start;
        std::this_thread::sleep_for(span * static_cast<long>(random() % 1000) / 1000);
        kill(child, SIGKILL);
        int status = 0;
        waitpid(child, &status, 0);
        ASSERT_TRUE(WIFSIGNALED(status)) << "round " << round;
        const auto acknowledged = number + std::ssize(first + read_up_to(pipe.read_end.get(), MiB));
        inside_a_transaction += fs::exists(home / "store-journal") ? 1 : 0;

        const Contents found = OpenWorkspace(home).contents();
        number = found.empty() ? 0 : std::stoi(found.at("number"));
        ASSERT_THAT(number, testing::AnyOf(acknowledged, acknowledged + 1)) << "round " << round;
        ASSERT_TRUE(number == 0 || found == state_of(number)) << "round " << round;
    }
    EXPECT_GT(inside_a_transaction, 0);
    RecordProperty("inside_a_transaction", inside_a_transaction);
}

}  // namespace
}  // namespace bancada::workspace

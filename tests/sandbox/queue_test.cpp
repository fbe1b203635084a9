#include "sandbox/queue.hpp"

#include <future>

#include "base/bytes.hpp"
#include "tests/support/support.hpp"

namespace bancada::sandbox {
namespace {

using namespace std::chrono_literals;

/// Looks without taking, which would get in the way of those who wait.
void await_someone_at(const Queue& queue, int number) {
    const std::string name = "bancada-" + queue.name + "-line-" + std::to_string(number) + "@";
    while (read_file("/proc/net/unix").find(name) == std::string::npos)
        std::this_thread::sleep_for(1ms);
}

TEST(Queue, TurnsComeInTheOrderOfArrival) {
    const Queue queue{random_hex(6), 1, 60s};
    const Interrupt interrupt;
    Fd first = queue.await_turn(interrupt);
    std::vector<int> served;
    std::vector<std::future<void>> waiting;
    for (int number = 0; number < 5; ++number) {
        waiting.push_back(std::async(std::launch::async, [&, number] {
            const Fd turn = queue.await_turn(interrupt);
            served.push_back(number);
        }));
        await_someone_at(queue, number);
    }
    EXPECT_TRUE(served.empty());
    first = Fd();
    waiting.clear();
    EXPECT_EQ(served, (std::vector{0, 1, 2, 3, 4}));
}

TEST(Queue, ATurnThatNeverEndsHoldsNoOneUpForLong) {
    const Queue queue{random_hex(6), 2, 100ms};
    Interrupt interrupt;
    const Fd first = queue.await_turn(interrupt), second = queue.await_turn(interrupt);
    EXPECT_TRUE(first && second);
    EXPECT_FALSE(queue.await_turn(interrupt));
    interrupt.request();
    EXPECT_THROW(queue.await_turn(interrupt), Interrupted);
}

}  // namespace
}  // namespace bancada::sandbox

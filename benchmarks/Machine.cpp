#include "Harness.hpp"

#include <sched.h>
#include <unistd.h>

#include <latch>

namespace bench {
namespace {

/// Keeps the calling thread on the `index`th CPU that it may use, while this lives.
class Pin {
public:
    explicit Pin(int index) {
        sched_getaffinity(getpid(), sizeof allowed_, &allowed_);
        cpu_set_t one{};
        for (std::size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
            if (CPU_ISSET(cpu, &allowed_) && index-- == 0) CPU_SET(cpu, &one);
        }
        sched_setaffinity(0, sizeof one, &one);
    }

    ~Pin() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

private:
    cpu_set_t allowed_{};
};

/// A cache line to the other CPU and back. Virtual CPUs move, and every engine's figures move with this one.
void cacheLine(State& state) {
    constexpr int trips = 20'000;
    while (state.KeepRunningBatch(trips)) {
        alignas(128) std::atomic<int> turn{0};
        std::latch pinned(1);
        onThreads(2, [&](int role) {
            if (role == 0) pinned.wait();  // the other thread reads this one's CPUs
            const Pin pin(role);
            if (role == 1) pinned.count_down();
            for (int mine = role; mine < 2 * trips; mine += 2) {
                for (int polls = 1; turn.load(std::memory_order_acquire) != mine; ++polls) {
                    if (polls % 10'000 == 0) std::this_thread::yield();
                }
                turn.store(mine + 1, std::memory_order_release);
            }
        });
    }
}

const Rows rows("machine", {{"cache_line", cacheLine}});

}  // namespace
}  // namespace bench

#include <juc/detail/base/SpinPolicy.hpp>

#include <algorithm>

namespace juc::detail {
namespace {

// The rows named here are those of scripts/bench.

// A sleep and a wake-up cost 9 to 20 microseconds of CPU time on a virtual machine. A spin of 50 doubles the CPU
// time of open_30k, and none at all makes round_trip ten times slower.
constexpr Duration defaultSpinTime(platform::isModelChecking ? 20 : 5, TimeUnit::MICROSECONDS);

// Each failed spin doubles the number of waits that skip theirs, up to this, and each successful one halves it. At
// the limit spinning adds under 0.1 microseconds to a wait (open_10k).
constexpr int maxSkipCount = 64;

// How long PollThrottle lets a batch accumulate (queue_array).
constexpr std::int64_t pollIntervalNanos = 2'000;

// A wake-up takes 10 to 40 microseconds, or a time slice of milliseconds if the kernel chose a busy CPU. After this
// time another thread is woken (the p99 of open_100k).
constexpr std::int64_t wakeUpTimeoutNanos = 200'000;

// Pause instructions between two readings of the clock.
constexpr int pausesPerClockReading = platform::isModelChecking ? 1 : 8;

// The pause of a thread that has lost a compare-and-swap (lock_x4), and the first of one that has found a lock
// taken (execute_1x2).
constexpr std::int64_t contentionPauseNanos = 1'000;
constexpr std::int64_t firstLockPauseNanos = 125;

// Backoff's rounds of each kind, and its sleep.
constexpr int spinRoundCount = 3;
constexpr int yieldRoundCount = 32;
constexpr std::int64_t backoffSleepNanos = 100'000;

struct SpinState {
    std::int64_t spinNanos = defaultSpinTime.toNanos();
    int nextSkipCount = 0;  // how many waits will skip their spin if the next one fails
    int remainingSkipCount = 0;
};

JUC_THREAD_WORD SpinState spinState;

void pauseUntil(std::int64_t time) noexcept {
    while (platform::now() < time) platform::relax();
}

}  // namespace

bool spinUntil(FunctionRef<bool()> isReady, Deadline deadline) {
    SpinState& state = spinState;
    if (state.spinNanos == 0 || deadline.instant() <= 0 || !platform::hasSeveralCpus()) return false;
    if (state.remainingSkipCount > 0) {
        --state.remainingSkipCount;
        return false;
    }
    const std::int64_t end = saturatingAdd(platform::now(), state.spinNanos);
    for (std::int64_t now = 0; now < end; now = platform::now()) {
        if (now >= deadline.instant()) return false;
        for (int poll = 0; poll < pausesPerClockReading; ++poll) {
            if (isReady()) {
                state.nextSkipCount /= 2;
                return true;
            }
            platform::relax();
        }
    }
    state.remainingSkipCount = state.nextSkipCount;
    state.nextSkipCount = std::clamp(2 * state.nextSkipCount, 1, maxSkipCount);
    return false;
}

bool spinForLock(FunctionRef<bool()> tryLock) noexcept {
    if (!platform::hasSeveralCpus()) return false;
    const std::int64_t start = platform::now();
    for (std::int64_t elapsed = firstLockPauseNanos; elapsed < 2 * defaultSpinTime.toNanos(); elapsed *= 2) {
        pauseUntil(start + elapsed);
        if (tryLock()) return true;
    }
    return false;
}

void pauseAfterContention() noexcept {
    if (platform::hasSeveralCpus()) pauseUntil(platform::now() + contentionPauseNanos);
}

bool isWakeUpOverdue(std::int64_t signalTime) noexcept {
    return platform::now() - signalTime > wakeUpTimeoutNanos && platform::hasSeveralCpus();
}

Duration getDefaultSpinTime() noexcept {
    return defaultSpinTime;
}

SpinTimeScope::SpinTimeScope(Duration spinTime) noexcept {
    spinState.spinNanos = spinTime.toNanos();
}

SpinTimeScope::~SpinTimeScope() {
    spinState.spinNanos = defaultSpinTime.toNanos();
}

void PollThrottle::onBatchFound() noexcept {
    if (platform::hasSeveralCpus())
        nextPollTime_.store(platform::now() + pollIntervalNanos, std::memory_order_relaxed);
}

// Threads may race here, which at most adds or skips one delay.
void PollThrottle::spinUntilNextPoll() noexcept {
    const std::int64_t time = nextPollTime_.load(std::memory_order_relaxed);
    nextPollTime_.store(0, std::memory_order_relaxed);
    pauseUntil(time);
}

void Backoff::pause() noexcept {
    if (round_ == spinRoundCount + yieldRoundCount) {
        const Atomic<std::uint32_t> neverChanged{0};
        platform::sleepWhile(neverChanged, 0, platform::now() + backoffSleepNanos);
    } else if (round_++ < spinRoundCount) {
        pauseAfterContention();
    } else {
        platform::yield();
    }
}

}  // namespace juc::detail

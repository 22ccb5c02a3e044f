// The seam, and what scenarios call, in terms of the scheduler. Outside a run, as in static constructors, there is
// one thread and nothing to decide.

#include "Scenario.hpp"
#include "Scheduler.hpp"

namespace schedules {
namespace {

/// The scheduler, for the length of one expression.
struct Turn : Unobserved {
    Scheduler* operator->() const noexcept { return Scheduler::current(); }
};

bool isInRun() noexcept {
    return Scheduler::current() != nullptr;
}

}  // namespace

void step() noexcept {
    if (isInRun()) Turn()->step();
}

std::uint64_t onLoad(Location& location, std::uint64_t latest, Order order, bool mayBeStale, Where where) noexcept {
    return isInRun() ? Turn()->load(location, latest, order, mayBeStale, where) : latest;
}

void onWrite(Location& location, Write kind, std::uint64_t before, std::uint64_t after, Order order,
             Where where) noexcept {
    if (isInRun()) Turn()->write(location, kind, before, after, order, where);
}

void onDestroyed(Location& location) noexcept {
    const Unobserved unobserved;
    Memory::destroy(location);
}

bool failsSpuriously() noexcept {
    return isInRun() && Turn()->oneIn(16);
}

void releaseAt(const void* address) noexcept {
    if (isInRun()) Turn()->releaseAt(address);
}

void acquireAt(const void* address) noexcept {
    if (isInRun()) Turn()->acquireAt(address);
}

int below(int bound) {
    return static_cast<int>(Turn()->below(static_cast<std::size_t>(bound)));
}

void fail(std::string_view why) {
    Turn()->fail(why);
}

void settle() {
    Turn()->settle();
}

std::uint64_t stepsSoFar() {
    return Turn()->steps();
}

void Plain::touch(Where where) const {
    Turn()->touch(location_, where);
}

}  // namespace schedules

namespace juc::detail {

using schedules::Turn;

void Mutex::lock() noexcept {
    while (locked_.exchange(1, std::memory_order_acquire) != 0)
        platform::sleepWhile(locked_, 1, schedules::Scheduler::never);
}

void Mutex::unlock() noexcept {
    locked_.store(0, std::memory_order_release);
    platform::wake(locked_);
}

std::int64_t platform::now() noexcept {
    return Turn()->readClock();
}

bool platform::sleepWhile(const Atomic<std::uint32_t>& word, std::uint32_t expected,
                          std::int64_t deadline) noexcept {
    Turn()->step();
    const bool returnsEarly = Turn()->oneIn(32);
    return word.latest() != expected || returnsEarly || Turn()->sleep(&word, deadline);
}

void platform::wake(const Atomic<std::uint32_t>& word) noexcept {
    Turn()->wakeOne(&word);
}

void platform::wakeAll(const Atomic<std::uint32_t>& word) noexcept {
    Turn()->wakeAll(&word);
}

void platform::disableTimerSlack() noexcept {}

void platform::yield() noexcept {
    Turn()->pause();
}

void platform::relax() noexcept {
    Turn()->pause();
}

bool platform::hasSeveralCpus() noexcept {
    return Turn()->hasSeveralCpus();
}

void platform::onThreadMade() noexcept {
    Turn()->admitThread();
}

void platform::onThreadBegun() noexcept {
    schedules::Scheduler::enterThread();
}

void platform::beforeJoining(pthread_t thread) noexcept {
    Turn()->awaitEnd(thread);
}

}  // namespace juc::detail

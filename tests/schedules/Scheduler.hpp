#pragma once

#include "Memory.hpp"

#include <semaphore.h>

#include <limits>
#include <random>
#include <string_view>

namespace schedules {

/// Runs real threads one at a time, on a clock of its own, with every choice drawn from a seed.
///
/// The runnable thread with the highest priority runs. Now and then a step gives it a new priority, so a thread can
/// be held between any two of its operations while others go a long way. Each seed has its own mix of rates.
class Scheduler {
public:
    static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

    /// The scheduler, if the calling thread is one of its own; or else null.
    static Scheduler* current() noexcept;

    /// Runs `scenario` until all its threads have ended, and returns a digest of the steps. A failure ends the
    /// process.
    std::uint64_t run(void (*scenario)(), std::uint64_t seed, bool traces);

    [[noreturn]] void fail(std::string_view why) const;

    std::size_t below(std::size_t bound) { return random_() % bound; }
    bool oneIn(std::size_t chances) { return chances != 0 && below(chances) == 0; }
    std::uint64_t steps() const { return steps_; }
    bool hasSeveralCpus() const { return rates_.severalCpus; }
    std::int64_t readClock();

    void step();
    /// A step in a busy wait, where others are likelier to get a turn.
    void pause();
    /// Returns false if the deadline ended it.
    bool sleep(const void* address, std::int64_t deadline);
    void wakeAll(const void* address);
    void wakeOne(const void* address);
    /// Sleeps until every other thread has ended, or waits for something that is not soon.
    void settle();

    /// Lets the thread that has just been made register itself.
    void admitThread();
    static void enterThread();
    void awaitEnd(pthread_t thread);

    std::uint64_t load(Location& location, std::uint64_t latest, Order order, bool mayBeStale, Where where);
    void write(Location& location, Write kind, std::uint64_t before, std::uint64_t after, Order order, Where where);
    void touch(Location& location, Where where);
    void releaseAt(const void* address) { memory_.releaseAt(address, running_); }
    void acquireAt(const void* address) { memory_.acquireAt(address, running_); }

private:
    enum class State { RUNNABLE, ASLEEP, SETTLING, ENDED };

    struct Thread {
        sem_t turn{};
        pthread_t handle{};
        State state = State::RUNNABLE;
        std::int64_t priority = 0;
        const void* sleepsOn = nullptr;
        std::int64_t deadline = never;
        bool hasJustPaused = false;
        Where last;
    };

    /// Each number is "one time in", or 0 for never.
    struct Rates {
        std::size_t preemption;
        std::size_t givingWay;  // at a pause
        std::size_t stall;      // the clock jumps to the next deadline while threads can still run
        std::size_t staleLoad;
        std::size_t clockTick;  // the most nanoseconds between readings
        bool severalCpus;
    };

    static void leaveThread(void* round);
    void requireAlive(const Location& location, Where where);
    void note(const char* operation, const Location& location, std::uint64_t value, Where where);
    void advanceClock(std::int64_t to);
    bool jumpToNearDeadline();
    Thread* choose();
    void reschedule();

    static inline Scheduler* instance = nullptr;

    Memory memory_;
    std::mt19937_64 random_;
    Rates rates_{};
    std::array<Thread, mostThreads> threads_;
    std::size_t count_ = 0;
    std::size_t running_ = 0;
    sem_t registered_{};
    sem_t finished_{};
    std::int64_t now_ = 0;
    std::int64_t lowestPriority_ = 0;
    std::uint64_t steps_ = 0;
    std::uint64_t digest_ = 0;
    bool traces_ = false;
};

/// While it lasts, ThreadSanitizer sees nothing that this thread does, so taking turns gives juc no order that it
/// has not earned.
class Unobserved {
public:
    Unobserved() noexcept;
    Unobserved(const Unobserved&) = delete;
    Unobserved& operator=(const Unobserved&) = delete;
    ~Unobserved();  // NOLINT(performance-trivially-destructible): not under ThreadSanitizer.
};

}  // namespace schedules

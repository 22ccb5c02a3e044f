#include "Scheduler.hpp"

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <thread>
#include <utility>

#ifdef JUC_UNDER_TSAN
extern "C" {
void AnnotateIgnoreWritesBegin(const char* file, int line);  // and reads
void AnnotateIgnoreWritesEnd(const char* file, int line);
void AnnotateIgnoreSyncBegin(const char* file, int line);
void AnnotateIgnoreSyncEnd(const char* file, int line);
}
#endif

namespace schedules {
namespace {

// A wait that only a later timeout would end counts as a deadlock, so that none hides a lost wake-up.
constexpr std::int64_t soon = 5'000'000'000;
// By when every store is visible to every thread.
constexpr std::int64_t timeToSettle = 1'000'000;
constexpr std::int64_t timeOfPause = 5'000;
constexpr std::uint64_t mostSteps = 500'000;
constexpr std::size_t priorities = 1 << 20;

thread_local bool isControlled = false;
pthread_key_t exitKey;

// juc cleans up in the first two rounds of a thread's key destructors, and the sanitizers in the fourth.
const std::array<char, 3> exitRounds{};

void await(sem_t& semaphore) {
    while (sem_wait(&semaphore) != 0) continue;
}

}  // namespace

#ifdef JUC_UNDER_TSAN
// It would take the order from the latest store, and so miss that of the one which was read.
constexpr bool allowsStaleLoads = false;

Unobserved::Unobserved() noexcept {
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    AnnotateIgnoreSyncBegin(__FILE__, __LINE__);
}

Unobserved::~Unobserved() {
    AnnotateIgnoreSyncEnd(__FILE__, __LINE__);
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}
#else
constexpr bool allowsStaleLoads = true;

Unobserved::Unobserved() noexcept = default;
Unobserved::~Unobserved() = default;
#endif

Scheduler* Scheduler::current() noexcept {
    return isControlled ? instance : nullptr;
}

std::uint64_t Scheduler::run(void (*scenario)(), std::uint64_t seed, bool traces) {
    if (instance == nullptr) {
        instance = this;
        pthread_key_create(&exitKey, leaveThread);
        for (sem_t* semaphore : {&registered_, &finished_}) sem_init(semaphore, 0, 0);
        for (Thread& thread : threads_) sem_init(&thread.turn, 0, 0);
    }
    random_.seed(seed);
    const auto pick = [this](std::initializer_list<std::size_t> all) { return std::data(all)[below(all.size())]; };
    rates_ = {pick({3, 8, 20, 50, 120, 400}), pick({1, 4, 16}), pick({0, 0, 30, 300}), pick({0, 2, 2, 8}),
              pick({50, 2000, 30000}),        below(3) != 0};
    memory_.beginRun();
    count_ = running_ = 0;
    steps_ = digest_ = 0;
    lowestPriority_ = 0;
    now_ = soon;
    traces_ = traces;

    std::thread root([scenario] {
        enterThread();
        scenario();
    });
    {
        const Unobserved unobserved;
        admitThread();
        sem_post(&threads_[0].turn);
        await(finished_);
    }
    root.join();
    return digest_;
}

void Scheduler::fail(std::string_view why) const {
    constexpr std::array states{"runnable", "asleep", "settling", "ended"};
    std::printf("%.*s\n", static_cast<int>(why.size()), why.data());
    for (std::size_t index = 0; index < count_; ++index) {
        const Thread& thread = threads_[index];
        std::printf(" %c thread %zu is %s, after %s:%u\n", index == running_ ? '>' : ' ', index,
                    states[static_cast<std::size_t>(thread.state)], thread.last.file_name(), thread.last.line());
    }
    std::fflush(stdout);
    std::_Exit(1);
}

std::int64_t Scheduler::readClock() {
    advanceClock(now_ + static_cast<std::int64_t>(below(rates_.clockTick)));
    return now_;
}

void Scheduler::advanceClock(std::int64_t to) {
    now_ = to;
    for (Thread& thread : std::span(threads_).first(count_)) {
        if (thread.state == State::ASLEEP && thread.deadline <= now_) thread.state = State::RUNNABLE;
    }
}

bool Scheduler::jumpToNearDeadline() {
    std::int64_t next = never;
    for (const Thread& thread : std::span(threads_).first(count_)) {
        if (thread.state == State::ASLEEP) next = std::min(next, thread.deadline);
    }
    if (next > now_ + soon) return false;
    advanceClock(std::max(next, now_));
    return true;
}

// Null when all have ended.
Scheduler::Thread* Scheduler::choose() {
    Thread* best = nullptr;
    Thread* settling = nullptr;
    bool allHaveEnded = true;
    for (Thread& thread : std::span(threads_).first(count_)) {
        if (thread.state == State::RUNNABLE && (best == nullptr || thread.priority > best->priority))
            best = &thread;
        if (thread.state == State::SETTLING) settling = &thread;
        allHaveEnded = allHaveEnded && thread.state == State::ENDED;
    }
    if (best != nullptr || allHaveEnded) return best;
    if (jumpToNearDeadline()) return choose();
    if (settling == nullptr) fail("deadlock");
    now_ += 2 * timeToSettle;
    settling->state = State::RUNNABLE;
    return settling;
}

void Scheduler::reschedule() {
    if (++steps_ > mostSteps) fail("livelock");
    Thread& self = threads_[running_];
    Thread* next = choose();
    if (next == &self) return;
    const bool hasEnded = self.state == State::ENDED;
    if (next != nullptr) running_ = static_cast<std::size_t>(next - threads_.data());
    sem_post(next != nullptr ? &next->turn : &finished_);
    if (!hasEnded) await(self.turn);
}

void Scheduler::step() {
    Thread& self = threads_[running_];
    self.hasJustPaused = false;
    if (oneIn(rates_.preemption))
        self.priority = oneIn(2) ? --lowestPriority_ : static_cast<std::int64_t>(below(priorities));
    if (oneIn(rates_.stall)) jumpToNearDeadline();
    reschedule();
}

void Scheduler::pause() {
    Thread& self = threads_[running_];
    if (std::exchange(self.hasJustPaused, true)) return;
    advanceClock(now_ + timeOfPause);
    if (oneIn(rates_.givingWay)) self.priority = --lowestPriority_;
    reschedule();
}

bool Scheduler::sleep(const void* address, std::int64_t deadline) {
    Thread& self = threads_[running_];
    self.state = State::ASLEEP;
    self.sleepsOn = address;
    self.deadline = deadline;
    self.priority = static_cast<std::int64_t>(below(priorities));
    advanceClock(now_);
    reschedule();
    return self.sleepsOn == nullptr;
}

void Scheduler::wakeAll(const void* address) {
    for (Thread& thread : std::span(threads_).first(count_)) {
        if (thread.state != State::ASLEEP || thread.sleepsOn != address) continue;
        thread.state = State::RUNNABLE;
        thread.sleepsOn = nullptr;
    }
}

void Scheduler::wakeOne(const void* address) {
    const std::size_t first = below(count_);
    for (std::size_t offset = 0; offset < count_; ++offset) {
        Thread& thread = threads_[(first + offset) % count_];
        if (thread.state != State::ASLEEP || thread.sleepsOn != address) continue;
        thread.state = State::RUNNABLE;
        thread.sleepsOn = nullptr;
        return;
    }
}

void Scheduler::settle() {
    threads_[running_].state = State::SETTLING;
    reschedule();
}

void Scheduler::admitThread() {
    await(registered_);
    Thread& thread = threads_[count_];
    thread.state = State::RUNNABLE;
    thread.priority = static_cast<std::int64_t>(below(priorities));
    thread.hasJustPaused = false;
    thread.last = {};
    memory_.order(running_, count_);
    if (++count_ == mostThreads) fail("the scenario has made too many threads");
}

// The thread's maker takes no step until it has admitted this one.
void Scheduler::enterThread() {
    const Unobserved unobserved;
    isControlled = true;
    pthread_setspecific(exitKey, exitRounds.data());
    Thread& self = instance->threads_[instance->count_];
    self.handle = pthread_self();
    sem_post(&instance->registered_);
    await(self.turn);
}

void Scheduler::leaveThread(void* round) {
    if (round != &exitRounds.back()) {
        pthread_setspecific(exitKey, static_cast<char*>(round) + 1);
        return;
    }
    const Unobserved unobserved;
    isControlled = false;
    Thread& self = instance->threads_[instance->running_];
    self.state = State::ENDED;
    instance->wakeAll(&self);
    instance->reschedule();
}

// The system reuses handles, so the newest thread with this one is meant.
void Scheduler::awaitEnd(pthread_t thread) {
    std::size_t index = count_ - 1;
    while (pthread_equal(threads_[index].handle, thread) == 0) --index;
    while (threads_[index].state != State::ENDED) sleep(&threads_[index], never);
    memory_.order(index, running_);
}

void Scheduler::note(const char* operation, const Location& location, std::uint64_t value, Where where) {
    threads_[running_].last = where;
    digest_ = (digest_ * 31 + running_) * 31 + where.line();
    if (traces_) {
        std::printf("%zu %s #%u %" PRIx64 " %s:%u\n", running_, operation, location.index, value, where.file_name(),
                    where.line());
    }
}

void Scheduler::requireAlive(const Location& location, Where where) {
    if (!Memory::isDestroyed(location)) return;
    threads_[running_].last = where;
    fail("use of an object that has been destroyed");
}

std::uint64_t Scheduler::load(Location& location, std::uint64_t latest, Order order, bool mayBeStale, Where where) {
    requireAlive(location, where);
    const std::size_t choices = memory_.choices(location, latest, running_, order, now_ - timeToSettle);
    const bool isStale = allowsStaleLoads && mayBeStale && choices > 1 && oneIn(rates_.staleLoad);
    const std::uint64_t value = memory_.load(location, isStale ? 1 + below(choices - 1) : 0, running_, order);
    note(isStale ? "STALE" : "load ", location, value, where);
    return value;
}

void Scheduler::write(Location& location, Write kind, std::uint64_t before, std::uint64_t after, Order order,
                      Where where) {
    requireAlive(location, where);
    memory_.write(location, kind, before, after, running_, order, now_);
    note(kind == Write::STORE ? "store" : "swap ", location, after, where);
    step();
}

void Scheduler::touch(Location& location, Where where) {
    requireAlive(location, where);
    const bool isOrdered = memory_.touch(location, running_);
    note("plain", location, 0, where);
    if (!isOrdered) fail("data race");
}

}  // namespace schedules

#include "Workers.hpp"

#include <juc/Semaphore.hpp>

#include <atomic>
#include <chrono>
#include <fstream>
#include <thread>

namespace differential {
namespace {

using namespace std::chrono_literals;
using State = juc::Thread::State;

constexpr auto patience = 30s;

/// How often the kernel has switched the thread out, if the thread is asleep.
std::optional<std::string> switchesIfAsleep(std::ifstream& status) {
    status.clear();
    status.seekg(0);
    bool asleep = false;
    std::string switches;
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with("State:\tS")) asleep = true;
        if (line.starts_with("voluntary_ctxt") || line.starts_with("nonvoluntary_ctxt")) switches += line;
    }
    return asleep ? std::optional(switches) : std::nullopt;
}

}  // namespace

struct Workers::Worker {
    juc::Thread thread;
    juc::Semaphore go{0};
    std::ifstream status;
    std::atomic<bool> hasStatus = false;
};

juc::Thread Workers::newThread(juc::Runnable body) {
    const auto worker = std::make_shared<Worker>();
    worker->thread = juc::Thread([&self = *worker, body = std::move(body)] {
        self.status.open("/proc/thread-self/status");
        self.hasStatus = true;
        self.go.acquireUninterruptibly();
        body.run();
    });
    const std::lock_guard guard(mutex_);
    return workers_.emplace_back(worker)->thread;
}

void Workers::settle(const std::function<bool()>& timedWaitsAreLong) {
    awaitSleep(timedWaitsAreLong);
    while (letGo_ < all().size()) {
        all()[letGo_++]->go.release();
        awaitSleep(timedWaitsAreLong);
    }
}

void Workers::awaitSleep(const std::function<bool()>& timedWaitsAreLong) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (true) {
        const auto first = survey(true);
        if (first && first == survey(timedWaitsAreLong())) return;
        if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("the pool does not settle");
        std::this_thread::sleep_for(20us);
    }
}

std::optional<std::string> Workers::survey(bool timedWaitsAreLong) {
    std::string seen;
    for (const auto& worker : all()) {
        const State state = worker->thread.getState();
        seen += ';';
        if (state == State::NEW || state == State::TERMINATED) continue;
        const bool waits = state == State::WAITING || (state == State::TIMED_WAITING && timedWaitsAreLong);
        const auto switches = waits && worker->hasStatus ? switchesIfAsleep(worker->status) : std::nullopt;
        if (!switches) return std::nullopt;
        seen += *switches;
    }
    return seen;
}

std::vector<std::shared_ptr<Workers::Worker>> Workers::all() {
    const std::lock_guard guard(mutex_);
    return workers_;
}

}  // namespace differential

#pragma once

#include <juc/AnyFuture.hpp>
#include <juc/detail/base/FunctionRef.hpp>

#include "Faults.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

namespace failures {

using juc::detail::FunctionRef;

class Probe;

/// The account of every task that one pool is offered. Nothing here allocates after the constructor.
class Trial {
public:
    Trial() : Trial(8) {}
    explicit Trial(std::size_t mostTasks) : tickets_(mostTasks) {}

    /// `submit` gives the task's future, or null if there is none. If it throws, the task must never run.
    void offer(FunctionRef<juc::AnyFuture(const Probe&)> submit);

    /// The same, for a task that is accepted even when no thread can be started, and that then waits for one.
    void offerPatiently(FunctionRef<void(const Probe&)> submit);

    /// `run` waits for `needed` of two tasks. If it throws, either may have run or been cancelled.
    void offerPair(int needed, FunctionRef<void(const Probe&, const Probe&)> run);

    /// Calls `action`, which may throw as a submission does. Returns whether it did not.
    bool attempt(FunctionRef<void()> action);

    /// Waits until each task has run or been dropped, and its future is done.
    void settle();

    /// Checks the account, once the pool has been destroyed.
    void audit();

    int refusals() const noexcept { return refusals_; }

    /// Whether the pool may cancel a task that it has accepted.
    bool mayDiscard = false;

private:
    friend class Probe;

    enum class Answer { REFUSED, ACCEPTED, ACCEPTED_TO_WAIT, PERHAPS_CANCELLED };

    struct Ticket {
        std::atomic<int> runs = 0;
        std::atomic<int> captures = 0;
        Answer answer = Answer::REFUSED;
        juc::AnyFuture future;
    };

    Ticket& newTicket();
    void noteRefusal(const std::exception_ptr& error);
    void audit(const Ticket& ticket) const;
    void announceChange();

    std::vector<Ticket> tickets_;
    std::size_t used_ = 0;
    std::atomic<int> refusals_ = 0;
    std::mutex mutex_;
    std::condition_variable changed_;
};

/// A task that counts its runs and its copies.
class Probe {
public:
    Probe(Trial& trial, Trial::Ticket& ticket) noexcept : trial_(trial), ticket_(ticket) { ++ticket_.captures; }
    Probe(const Probe& other) noexcept : Probe(other.trial_, other.ticket_) {}
    Probe& operator=(const Probe&) = delete;

    ~Probe() {
        if (--ticket_.captures == 0) trial_.announceChange();
    }

    void operator()() const {
        ++ticket_.runs;
        trial_.announceChange();
    }

private:
    Trial& trial_;
    Trial::Ticket& ticket_;
};

/// Calls `run` with the first request for `resource` failing, then the second, and so on until `run` returns false
/// because there were not that many. It does so for faults that pass and for faults that persist, and checks for
/// leaks. Returns how many faults struck.
int sweep(const std::string& label, Resource resource, FunctionRef<bool(Fault)> run);

}  // namespace failures

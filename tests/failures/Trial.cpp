#include "Trial.hpp"

#include <juc/Exceptions.hpp>

#include "Cases.hpp"

#include <span>

namespace failures {
namespace {

using juc::detail::castExceptionPtr;
using juc::detail::holds;
using juc::detail::tryInvoke;

bool isClearRefusal(const std::exception_ptr& error) {
    if (const auto* wrapper = castExceptionPtr<juc::Caused>(error)) return isClearRefusal(wrapper->getCause());
    const auto* rejection = castExceptionPtr<juc::RejectedExecutionException>(error);
    if (rejection == nullptr) return holds<std::bad_alloc>(error);
    const std::string_view message = rejection->what();
    return message.find("rejected from") != message.npos || message.starts_with("no thread could be started");
}

/// juc keeps a few blocks for good, such as a parker for each thread that has been alive at once. Those level off
/// when a run is repeated, and a leak does not.
bool runWithoutLeak(FunctionRef<bool(Fault)> run, Fault fault) {
    constexpr int mostRepeats = 12;
    for (int repeat = 0;; ++repeat) {
        const long before = liveBlocks();
        const bool struck = run(fault);
        if (liveBlocks() <= before) return struck;
        require(repeat < mostRepeats, "no memory leaks");
    }
}

}  // namespace

Trial::Ticket& Trial::newTicket() {
    require(used_ < tickets_.size(), "the trial has room for its tasks");
    return tickets_[used_++];
}

void Trial::announceChange() {
    const std::lock_guard guard(mutex_);
    changed_.notify_all();
}

void Trial::noteRefusal(const std::exception_ptr& error) {
    require(isClearRefusal(error), "a refusal is std::bad_alloc, or a RejectedExecutionException that says why");
    ++refusals_;
}

bool Trial::attempt(FunctionRef<void()> action) {
    const std::exception_ptr thrown = tryInvoke(action);
    if (thrown) noteRefusal(thrown);
    return !thrown;
}

void Trial::offer(FunctionRef<juc::AnyFuture(const Probe&)> submit) {
    Ticket& ticket = newTicket();
    if (attempt([&] { ticket.future = submit(Probe(*this, ticket)); })) ticket.answer = Answer::ACCEPTED;
}

void Trial::offerPatiently(FunctionRef<void(const Probe&)> submit) {
    Ticket& ticket = newTicket();
    if (attempt([&] { submit(Probe(*this, ticket)); })) ticket.answer = Answer::ACCEPTED_TO_WAIT;
}

void Trial::offerPair(int needed, FunctionRef<void(const Probe&, const Probe&)> run) {
    Ticket& first = newTicket();
    Ticket& second = newTicket();
    first.answer = second.answer = Answer::PERHAPS_CANCELLED;
    if (attempt([&] { run(Probe(*this, first), Probe(*this, second)); }))
        require(first.runs + second.runs >= needed, "a batch that returns has run its tasks");
}

void Trial::settle() {
    for (Ticket& ticket : std::span(tickets_).first(used_)) {
        if (ticket.answer != Answer::ACCEPTED) continue;
        if (!ticket.future) {
            std::unique_lock lock(mutex_);
            changed_.wait(lock, [&] { return ticket.runs > 0 || ticket.captures == 0; });
            continue;
        }
        // A wait can itself run out of memory.
        while (!ticket.future.isDone()) tryInvoke([&] { ticket.future.get(); });
        if (ticket.future.state() != juc::FutureState::FAILED) continue;
        noteRefusal(ticket.future.exceptionNow());  // a stage's way of being refused
        ticket.answer = Answer::REFUSED;
    }
}

void Trial::audit(const Ticket& ticket) const {
    require(ticket.runs <= 1, "no task runs twice");
    if (ticket.answer == Answer::REFUSED) return require(ticket.runs == 0, "a refused task does not run");
    if (ticket.answer == Answer::PERHAPS_CANCELLED) return;
    require(ticket.runs == 1 || (mayDiscard && ticket.answer == Answer::ACCEPTED), "an accepted task runs");
    const auto fitting = ticket.runs == 1 ? juc::FutureState::SUCCESS : juc::FutureState::CANCELLED;
    require(!ticket.future || ticket.future.state() == fitting, "a future tells what became of its task");
}

void Trial::audit() {
    for (Ticket& ticket : tickets_) {
        audit(ticket);
        ticket.future = {};
        require(ticket.captures == 0, "every capture is destroyed");
    }
}

int sweep(const std::string& label, Resource resource, FunctionRef<bool(Fault)> run) {
    int struck = 0;
    for (const bool persists : {false, true}) {
        for (Fault fault{resource, 1, persists};; ++fault.nth, ++struck) {
            announce(label + ", " + fault.toString());
            if (!runWithoutLeak(run, fault)) break;
        }
        if (struck == 0) break;
    }
    return struck;
}

}  // namespace failures

#pragma once

#include "Scenario.hpp"

namespace schedules {

/// Accounts for tasks: each is run, refused or dropped, and only one of those.
class Ledger {
public:
    struct Entry {
        Count runs;
        Count refusals;
        Count ends;  // of the task object
    };

    class Task {
    public:
        explicit Task(Entry& entry) : entry_(&entry) {}
        Task(Task&& other) noexcept : entry_(std::exchange(other.entry_, nullptr)), capture_(other.capture_) {}

        ~Task() {
            if (entry_ != nullptr) ++entry_->ends;
        }

        void run() const {
            capture_.touch();
            ++entry_->runs;
            step();
        }

        Entry& entry() const { return *entry_; }

    private:
        Entry* entry_;
        Plain capture_;
    };

    /// Calls `send` with a new task.
    template <std::invocable<Task> Send>
    void submit(Send send) {
        Entry& entry = entries_.at(static_cast<std::size_t>(++count_ - 1));
        if (throws<RejectedExecutionException>([&] { send(Task(entry)); })) ++entry.refusals;
    }

    /// For the list from shutdownNow().
    static void takeBack(const std::vector<Runnable>& tasks) {
        for (const Runnable& task : tasks) ++task.as<Task>()->entry().refusals;
    }

    enum class Drops { FORBIDDEN, ALLOWED };

    /// Call it when nothing more will happen.
    void check(Drops drops = Drops::FORBIDDEN) const {
        for (const Entry& entry : std::span(entries_).first(static_cast<std::size_t>(count_))) {
            require(entry.runs + entry.refusals <= 1, "no task is run twice, or both run and refused");
            require(entry.runs + entry.refusals == 1 || drops == Drops::ALLOWED, "every accepted task is run");
            require(entry.ends == 1, "every task is destroyed");
        }
    }

private:
    std::array<Entry, 16> entries_;
    Count count_;
};

}  // namespace schedules

#pragma once

#include <juc/Exceptions.hpp>
#include <juc/Runnable.hpp>
#include <juc/detail/base/FunctionRef.hpp>

#include <concepts>
#include <memory>

namespace juc {

namespace detail {
class Borrow;
struct ExecutorLifetime;
}  // namespace detail

/// Something that runs tasks.
class JUC_API Executor {
public:
    Executor(const Executor&) = delete;
    Executor& operator=(const Executor&) = delete;
    virtual ~Executor();

    /// Runs `task` at some time. What the caller did before is visible to the task.
    /// @throws RejectedExecutionException if it cannot be accepted
    /// @throws NullPointerException if it is null
    virtual void execute(Runnable task) = 0;

protected:
    Executor() = default;

private:
    friend struct detail::Access;
    friend class detail::Borrow;

    /// How the last shared_ptr from juc::make ends the executor. A pool first finishes its work.
    virtual void dispose() noexcept { delete this; }

    detail::Atomic<detail::ExecutorLifetime*> lifetime_{nullptr};  // allocated by the first Borrow
};

namespace detail {

/// A weak reference to an executor that has no shared owner. Copying it writes no shared memory.
class JUC_API Borrow {
public:
    Borrow() = default;
    explicit Borrow(Executor& executor);

    bool isNull() const noexcept { return lifetime_ == nullptr; }

    /// Calls `function` and returns true, unless invalidateAll() has been called for the executor.
    bool callIfValid(FunctionRef<void()> function) const;

    /// For the destructor of `executor`. If `awaitsCalls`, it waits for callIfValid() to return on other threads.
    static void invalidateAll(Executor& executor, bool awaitsCalls) noexcept;

    static bool isBorrowed(const Executor& executor) noexcept { return executor.lifetime_.load() != nullptr; }

    /// @throws RejectedExecutionException
    [[noreturn]] static void throwInvalid();

private:
    ExecutorLifetime* lifetime_ = nullptr;
    std::uint64_t generation_ = 0;
};

}  // namespace detail

/// A parameter that keeps an executor. Pass a reference to lend it, or a `shared_ptr` to share it.
template <std::derived_from<Executor> Kind = Executor>
class ExecutorRef {
public:
    /// Borrows `executor`. Once that is destroyed, this reference rejects every task.
    ExecutorRef(Kind& executor) : node_(std::shared_ptr<void>(), &executor), borrow_(executor) {}

    /// Shares `executor`.
    /// @throws NullPointerException if it is null
    template <std::derived_from<Kind> Derived>
    ExecutorRef(std::shared_ptr<Derived> executor)
        : node_(std::move(detail::requireNonNull(executor, "executor"))) {}

    /// Passes `task` to the executor.
    /// @throws RejectedExecutionException if the executor rejects it, or has been destroyed
    void execute(Runnable task) const {
        if (!tryAccess([&](Kind& executor) { executor.execute(std::move(task)); })) detail::Borrow::throwInvalid();
    }

    /// Calls `function(executor)` and returns true, unless the executor has been destroyed. The destructor of one
    /// of juc's pools waits for that call to return.
    template <std::invocable<Kind&> F>
    bool tryAccess(F function) const {
        const auto call = [&] { function(*node_); };
        return borrow_.isNull() ? (call(), true) : borrow_.callIfValid(call);
    }

    /// The executor. Unlike execute() and tryAccess(), this does not guard against its concurrent destruction.
    /// @throws RejectedExecutionException if it has been destroyed
    Kind& operator*() const {
        if (!tryAccess([](Kind&) {})) detail::Borrow::throwInvalid();
        return *node_;
    }

    /// The executor, with the same check as `operator*`.
    Kind* operator->() const { return std::addressof(**this); }

    /// Whether both refer to the same address.
    friend bool operator==(const ExecutorRef& left, const ExecutorRef& right) noexcept {
        return left.node_ == right.node_;
    }

private:
    friend struct detail::Access;

    std::shared_ptr<Kind> node_;
    detail::Borrow borrow_;  // null if `node_` owns the executor
};

}  // namespace juc

#pragma once

#include <juc/Executor.hpp>
#include <juc/Future.hpp>
#include <juc/detail/base/Ranges.hpp>
#include <juc/detail/future/TaskCore.hpp>

#include <vector>

namespace juc::detail {

/// Stands for a result type that the caller left to be deduced.
struct Deduced;

template <class Tasks>
concept TaskRange = Range<Tasks> && TaskBody<ItemOf<Tasks>>;

template <class T, TaskRange Tasks>
using BatchResult = std::conditional_t<std::is_same_v<T, Deduced>, ResultOf<ItemOf<Tasks>>, T>;

/// The tasks of one invokeAll or invokeAny. All are made before any is run, so a null one leaves the executor
/// untouched.
class JUC_API Batch {
public:
    template <class T, TaskRange Tasks>
    static Batch of(Tasks&& tasks) {
        Batch batch;
        if constexpr (requires { std::size(tasks); }) batch.tasks_.reserve(std::size(tasks));
        for (auto&& task : tasks) batch.tasks_.push_back(detail::newTask<T>(detail::forwardItem<Tasks>(task)));
        return batch;
    }

    template <class T>
    std::vector<Future<T>> invokeAll(Executor& executor, Duration timeout) {
        std::vector<Future<T>> futures;
        futures.reserve(tasks_.size());
        runAll(executor, Deadline::after(timeout));
        for (NewTask& task : tasks_) futures.push_back(Access::make<Future<T>>(std::move(task.future)));
        return futures;
    }

    template <class T>
    T invokeAny(Executor& executor, Duration timeout) {
        auto winner = Access::make<Future<T>>(std::move(runUntilOneSucceeds(executor, timeout).future));
        return std::move(winner).get();
    }

private:
    void runAll(Executor& executor, Deadline deadline);
    NewTask& runUntilOneSucceeds(Executor& executor, Duration timeout);
    void cancelAll() noexcept;

    std::vector<NewTask, BlockAllocator<NewTask>> tasks_;
};

}  // namespace juc::detail

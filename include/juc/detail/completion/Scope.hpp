#pragma once

#include <juc/Callable.hpp>
#include <juc/Executor.hpp>
#include <juc/Future.hpp>
#include <juc/detail/future/TaskCore.hpp>

#include <memory>

namespace juc::detail {

/// What StructuredTaskScope and FirstSuccessScope share: everything but which outcome ends them.
class JUC_API Scope {
public:
    enum class EndsAt { FIRST_FAILURE, FIRST_SUCCESS };

    Scope(ExecutorRef<> executor, EndsAt endsAt);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

    template <class T, class F>
    Future<T> fork(F&& task) {
        using Body = std::decay_t<F>;
        detail::requireStorable<F>();
        if (isNull(task)) throwNull("task");
        // The subtask owns the body, so that the scope can see it destroyed before it ends, whoever still holds the
        // task.
        auto body = std::make_shared<Body>(std::forward<F>(task));
        Body* borrowed = body.get();
        const std::shared_ptr<Subtask> subtask = newSubtask(std::move(body));
        NewTask made = detail::newTask<T>([subtask, borrowed]() -> T {
            const Turn turn(*subtask);
            return static_cast<T>(Call<TaskMethod<Body>, Body>::on(*borrowed));
        });
        start(subtask, made);
        return Access::make<Future<T>>(std::move(made.future));
    }

    /// Returns the subtask whose success ended the scope, or null if all have succeeded.
    Observer<FutureCore> join(Duration timeout);
    void cancel() noexcept;
    bool isCancelled() const noexcept;

private:
    struct Countdown;
    struct State;
    struct Subtask;

    /// One run of a body. It throws CancellationException if the scope has let go of the body already.
    class JUC_API Turn {
    public:
        explicit Turn(Subtask& subtask);
        Turn(const Turn&) = delete;
        Turn& operator=(const Turn&) = delete;
        ~Turn();

    private:
        Subtask& subtask_;
    };

    std::shared_ptr<Subtask> newSubtask(std::shared_ptr<void> body);
    void start(const std::shared_ptr<Subtask>& subtask, NewTask& made);

    ExecutorRef<> executor_;
    std::shared_ptr<State> state_;
};

}  // namespace juc::detail

#pragma once

#include <juc/PeriodicOptions.hpp>

#include "future/TimerHost.hpp"

namespace juc::detail {

/// A timer that can repeat, and whose runs can be decorated. Its callable and its result are in another task, which
/// serves only to hold them.
class GeneralTimer final : public Timer {
public:
    struct Repetition {
        Duration period;  // zero for a one-shot
        bool fixedRate = false;
        PeriodicOptions options;
    };

    /// `work` has just been made.
    GeneralTimer(NewTask&& work, const Repetition& repetition) noexcept;

    /// Makes each run call `decorator(body)` in place of the body.
    void decorate(FunctionRef<Runnable(Runnable)> decorator);

    void invoke() override;
    void* result() override { return work_->result(); }
    void* find(const Query& query) noexcept override;
    bool isPeriodic() const noexcept override { return repetition_.period != Duration(); }

private:
    class Body;

    struct Outcome {
        std::exception_ptr thrown;
        bool skipped = false;
    };

    ~GeneralTimer() override;

    std::exception_ptr compute() override { return work_->compute(); }
    void dropCallable() noexcept override;
    Node* wrappedTask() noexcept override { return work_->wrappedTask(); }
    bool hasResultType() const noexcept override { return work_->hasResultType(); }

    Outcome callBody();
    void runOnce();
    void runPeriodic();
    std::int64_t nextDeadline() const noexcept;

    const Repetition repetition_;
    const Observer<TaskCore> work_;
    Runnable callable_;  // keeps the callable alive, and is what a run calls once there are decorators
    Owner<Body> body_;   // null until then
};

}  // namespace juc::detail

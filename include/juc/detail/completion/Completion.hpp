#pragma once

#include <juc/Executor.hpp>
#include <juc/detail/completion/Stage.hpp>

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace juc::detail {

/// A parameter for the executor of a stage's function, which the new stage moves from. Without one, the function
/// runs on the thread that completes its input.
struct OptionalExecutor {
    OptionalExecutor() = default;
    OptionalExecutor(ExecutorRef<>&& executor) noexcept : source(&executor) {}

    ExecutorRef<>* source = nullptr;
};

/// How a dependent stage treats its inputs.
struct TriggerMode {
    enum Waits : std::uint8_t { FOR_ALL, FOR_ANY };

    /// When the function is called. Otherwise the stage relays the outcome of the deciding input.
    enum Calls : std::uint8_t { NEVER = 0, ON_SUCCESS = 1, ON_FAILURE = 2, ALWAYS = ON_SUCCESS | ON_FAILURE };

    Waits waits;
    Calls calls;
    bool alwaysVisitsExecutor = false;
    bool isComposition = false;  // the function returns a future
};

/// A stage that is completed by a function of other stages. Every composing method creates one, from a TriggerMode
/// and a lambda.
///
/// An input owns the stage through an InputListener, and the stage references an input only once that is done. So
/// there are no cycles, and destroying an incomplete input frees its dependents. The stage is also the Runnable
/// that is submitted to the executor.
///
/// Each listener stores its source before it decrements `pendingInputCount_`, so the last one sees all sources.
/// `phase_` can be relaxed: the executor, a listener lock or the owner count orders each reader after the write.
class JUC_API Completion : public Stage {
public:
    class JUC_API InputListener final : public Listener {
    public:
        /// Valid while the stage's function runs.
        Stage& getSource() const noexcept { return static_cast<Stage&>(*source_); }

    private:
        friend class Completion;

        Observer<FutureCore> onDone(FutureCore& source) noexcept override;
        Observer<FutureCore> onDoneTakingSource(Observer<FutureCore>& source) noexcept override;
        void onOrphaned() noexcept override;
        HeldUp heldUp() const noexcept override;
        void stopWatching() noexcept;

        Completion* stage_ = nullptr;
        // The future that lists this listener. Its destructor clears this field under the stage's lock, so the
        // pointer is valid while that lock is held.
        Atomic<Stage*> watched_{nullptr};
        Observer<FutureCore> source_;
    };

    /// Starts to wait for `sources`, one for each input. Takes over the owner that a new stage has.
    Observer<Stage> start(std::span<Stage* const> sources) noexcept;

    /// Submits a new stage without inputs to its executor. A rejection propagates to the caller.
    Observer<Stage> launch();

    /// As launch(), and completes `target` with this stage's outcome. Completing `target` first cancels this stage.
    void launchFor(Stage& target);

    /// For the function: completes the stage when and as `inner` completes.
    CompletionResult follow(Stage& inner) noexcept;

    /// For the function: calls `action` and relays the input's outcome, or fails with what `action` throws.
    CompletionResult relayAfter(FunctionRef<void()> action);

    std::span<InputListener> getInputs() const noexcept { return {inputs_, inputCount_}; }

    /// The first input to complete for FOR_ANY; for FOR_ALL the first that has failed, or else the first.
    Stage& getDecidingInput() noexcept { return inputCount_ == 1 ? inputs_->getSource() : findDecidingInput(); }

protected:
    /// Starts with one owner and one observer.
    Completion(TriggerMode mode, OptionalExecutor executor) noexcept : Stage(2), mode_(mode) {
        if (executor.source != nullptr) executor_.emplace(std::move(*executor.source));
    }

    void setInputs(std::span<InputListener> inputs) noexcept {
        inputs_ = inputs.data();
        inputCount_ = static_cast<std::uint32_t>(inputs.size());
    }

private:
    /// WAITING -> [DISPATCHED -> STARTED] -> [FOLLOWING]. Only a stage that goes to its executor is DISPATCHED.
    enum class Phase : std::uint8_t { WAITING, DISPATCHED, STARTED, FOLLOWING };

    virtual CompletionResult callFunction() = 0;
    virtual void destroyFunction() noexcept = 0;

    void invoke() final;
    void invokeAndDrop() final;
    void abandon() noexcept final;
    void retire() noexcept final;
    void onCompletedExternally() noexcept final { detachFromInputs(); }

    bool hasOneInput() const noexcept { return inputCount_ == 1 && mode_.waits == TriggerMode::FOR_ALL; }
    void watchSources(std::span<Stage* const> sources) noexcept;
    CompletionResult watchSource(InputListener& input, Stage& source, bool atStart) noexcept;
    CompletionResult onInputDone(InputListener& input, Observer<FutureCore>& source, bool atStart) noexcept;
    bool countInput(InputListener& input, Observer<FutureCore>& source) noexcept;
    void detachFromInputs() noexcept;
    Stage& findDecidingInput() noexcept;
    CompletionResult tryFire(bool usesExecutor) noexcept;
    CompletionResult runDispatched();
    CompletionResult computeResult();
    void releaseCaptures() noexcept;
    Observer<FutureCore> dropOwnerBeforeFiring(CompletionResult result) noexcept;

    const TriggerMode mode_;
    Atomic<Phase> phase_{Phase::WAITING};
    bool callsFunction_ = true;  // false if the stage relays the outcome of its deciding input
    bool hasCaptures_ = true;    // false once the function and the sources have been released
    AdaptiveMutex lock_;
    Atomic<std::uint32_t> pendingInputCount_{0};
    std::uint32_t inputCount_ = 0;
    InputListener* inputs_ = nullptr;
    std::optional<ExecutorRef<>> executor_;
};

/// `Inputs` is an array or a vector of InputListener. `F` takes the stage and returns a CompletionResult.
template <class T, class Inputs, class F>
class FunctionStage final : public WithValue<T, Completion> {
public:
    template <class... Count>
    FunctionStage(TriggerMode mode, OptionalExecutor executor, F function, Count... inputCount)
        : WithValue<T, Completion>(mode, executor), inputs_(inputCount...), function_(std::move(function)) {
        this->setInputs(inputs_);
    }

private:
    ~FunctionStage() override {}  // NOLINT(modernize-use-equals-default): the union would delete it.

    CompletionResult callFunction() override { return function_(static_cast<Completion&>(*this)); }
    void destroyFunction() noexcept override { function_.~F(); }

    Inputs inputs_;
    union {
        F function_;  // destroyed before the node is
    };
};

/// The executor of the Async methods that are given none: the common pool.
JUC_API Executor& defaultStageExecutor();

}  // namespace juc::detail

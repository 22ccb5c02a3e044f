#pragma once

#include <juc/detail/base/Api.hpp>
#include <juc/detail/base/FunctionRef.hpp>
#include <juc/detail/base/IntrusiveList.hpp>
#include <juc/detail/base/PoolAllocated.hpp>
#include <juc/detail/base/Thrown.hpp>

#include <concepts>
#include <cstdint>
#include <utility>

namespace juc::detail {

/// A stack frame around each point at which juc calls code that can re-enter it: a function, a coroutine, the
/// listeners of a future, or a destructor. The frames of one thread form a list, which enforces two rules.
///
/// 1. Recursion is bounded. At a maximum depth, a call is deferred: it becomes a job of the innermost frame, which
///    runs its jobs in a loop on exit. A frame inside such a loop transfers its jobs to the loop, so the depth
///    stays constant. Jobs are never transferred across a frame of user code, which therefore sees them finished.
/// 2. A thread does not block on work that only it can do. BlockingScope first runs the deferred jobs and each
///    frame's `pendingWork`. Captures can therefore be destroyed before dependents fire, even if one of them is the
///    last pointer to a pool whose tasks wait for those dependents.
class Trampoline {
public:
    enum class Kind : std::uint8_t { FUNCTION, COROUTINE, FIRING, DESTRUCTOR, JOB_LOOP };

    /// Fires listeners that the frame's creator would fire later. It must be idempotent.
    using PendingWork = FunctionRef<void()>;

    static constexpr int maxDepth = 64;

    /// The limit for calls that implement asynchronous loops, such as thenCompose. It is lower than `maxDepth`, so
    /// that the other calls in the body of such a loop are not deferred.
    static constexpr int maxLoopDepth = 32;

    explicit Trampoline(Kind kind, const PendingWork* pendingWork = nullptr) noexcept
        : outer_(std::exchange(innermost, this)),
          pendingWork_(pendingWork),
          depth_(outer_ != nullptr ? outer_->depth_ + 1 : 1),
          kind_(kind) {}

    Trampoline(const Trampoline&) = delete;
    Trampoline& operator=(const Trampoline&) = delete;

    ~Trampoline() {
        if (!jobs_.isEmpty()) [[unlikely]]
            finishJobs();
        innermost = outer_;
    }

    void setKind(Kind kind) noexcept { kind_ = kind; }
    bool isAtMaxDepth() const noexcept { return depth_ >= maxDepth; }

    /// For user code that can recurse without passing through any other frame. Beyond `maxLoopDepth`, the enclosing
    /// frame takes the jobs, so that they run where the stack has unwound.
    void yieldJobsIfDeep() noexcept {
        if (depth_ <= maxLoopDepth) return;
        while (Job* job = jobs_.popFront()) outer_->jobs_.pushBack(*job);
    }

    /// Returns the calling thread's innermost frame if it has the given `kind`, and null otherwise.
    static Trampoline* findInnermost(Kind kind) noexcept {
        return innermost != nullptr && innermost->kind_ == kind ? innermost : nullptr;
    }

    static bool hasReachedDepth(int depth = maxDepth) noexcept {
        return innermost != nullptr && innermost->depth_ >= depth;
    }

    /// Makes `action` a job of the innermost frame, which must exist. Returns false if the job cannot be allocated;
    /// the caller then recurses. `kind` is DESTRUCTOR if `action` runs destructors.
    template <std::invocable Action>
    [[gnu::noinline]] static bool tryDefer(Action action, Kind kind = Kind::FUNCTION) noexcept {
        struct ActionJob final : Job {
            ActionJob(Action&& source, Kind jobKind) : Job(jobKind), action(std::move(source)) {}
            void run() noexcept override { action(); }

            Action action;
        };
        return !tryInvoke([&] { innermost->jobs_.pushBack(*new ActionJob(std::move(action), kind)); });
    }

    /// Calls `destroy` in a DESTRUCTOR frame, or defers that call at `maxDepth`.
    template <std::invocable Destroy>
    static void runDestructor(Destroy destroy, const PendingWork* pendingWork = nullptr) noexcept {
        const auto destroyInFrame = [destroy](const PendingWork* work = nullptr) {
            const Trampoline frame(Kind::DESTRUCTOR, work);
            destroy();
        };
        if (!hasReachedDepth() || !tryDefer(destroyInFrame, Kind::DESTRUCTOR)) destroyInFrame(pendingWork);
    }

private:
    friend class BlockingScope;

    struct Job : Linked, PoolAllocated {
        explicit Job(Kind jobKind) noexcept : kind(jobKind) {}
        virtual ~Job() = default;
        virtual void run() noexcept = 0;

        const Kind kind;
    };

    static JUC_THREAD_WORD Trampoline* innermost;

    bool isUserCode() const noexcept { return kind_ == Kind::FUNCTION || kind_ == Kind::COROUTINE; }
    void finishJobs() noexcept;
    void runJobs(IntrusiveList<Job>* postponedDestructors) noexcept;
    void takeJobsFrom(Trampoline& source) noexcept;
    void runPendingWork(bool crossesUserCode) noexcept;

    Trampoline* const outer_;
    const PendingWork* const pendingWork_;
    IntrusiveList<Job> jobs_;
    const int depth_;
    Kind kind_;
};

/// Encloses a wait whose end may depend on a future. The constructor runs the calling thread's pending work, up to
/// the innermost frame of user code: a function is not interleaved with the other dependents of its source. A
/// pool's destructor, which blocks where Java does not, runs all pending work unless a function calls it directly.
///
/// Tasks that the thread runs during the wait start with an empty list of frames.
class BlockingScope {
public:
    enum class Cause : bool { WAIT, POOL_DESTRUCTOR };

    /// If set, it is called with 1 before this thread blocks in a destructor, and with -1 afterwards.
    static JUC_THREAD_WORD void (*compensate)(int threadCountDelta) noexcept;

    /// Makes the thread that called fork() forget its pending work, which belongs to the parent.
    static void resetInChild() noexcept {
        Trampoline::innermost = nullptr;
        compensate = nullptr;
    }

    explicit BlockingScope(Cause cause = Cause::WAIT) noexcept : suspendedFrame_(Trampoline::innermost) {
        if (suspendedFrame_ != nullptr || cause == Cause::POOL_DESTRUCTOR) prepareToBlock(cause);
    }

    BlockingScope(const BlockingScope&) = delete;
    BlockingScope& operator=(const BlockingScope&) = delete;

    ~BlockingScope() {
        Trampoline::innermost = suspendedFrame_;
        if (isCompensated_) compensate(-1);
    }

private:
    void prepareToBlock(Cause cause) noexcept;

    Trampoline* const suspendedFrame_;
    bool isCompensated_ = false;
};

}  // namespace juc::detail

#include <juc/Executor.hpp>

#include "base/Process.hpp"
#include "sync/Visit.hpp"

namespace juc {
namespace detail {

/// Instances are reused and never freed, so a Borrow needs no reference count.
///
/// A borrower publishes its visit and then loads `generation`. The destroying thread increments `generation` and
/// then loads the visits. All four operations are sequentially consistent, so one of the threads sees the other.
struct ExecutorLifetime : Visited {
    struct FreeList {
        ExecutorLifetime* head = nullptr;
        AdaptiveMutex lock;
    };

    /// Stores an instance in `slot`, unless another thread does so first. Returns the stored one.
    [[gnu::noinline]] static ExecutorLifetime* install(Atomic<ExecutorLifetime*>& slot) {
        ExecutorLifetime& allocated = allocate();
        allocated.forkGeneration = process::getForkGeneration();
        ExecutorLifetime* existing = nullptr;
        if (slot.compare_exchange_strong(existing, &allocated)) return &allocated;
        allocated.deallocate();
        return existing;
    }

    static ExecutorLifetime& allocate() {
        auto& freeList = process::global<FreeList>();
        std::unique_lock guard(freeList.lock);
        ExecutorLifetime* reused = freeList.head;
        if (reused != nullptr) freeList.head = reused->next;
        guard.unlock();
        // The next executor's destructor must not wait for a call to the previous one.
        if (reused != nullptr && !reused->hasVisitors()) return *reused;
        if (reused != nullptr) reused->deallocate();
        return *new ExecutorLifetime;
    }

    void deallocate() noexcept {
        auto& freeList = process::global<FreeList>();
        const std::lock_guard guard(freeList.lock);
        next = std::exchange(freeList.head, this);
    }

    Atomic<std::uint64_t> generation{0};
    int forkGeneration = 0;  // a forked child must not wait for the calls of its parent's threads
    ExecutorLifetime* next = nullptr;
};

Borrow::Borrow(Executor& executor) : lifetime_(executor.lifetime_.load(std::memory_order_acquire)) {
    if (lifetime_ == nullptr) [[unlikely]]
        lifetime_ = ExecutorLifetime::install(executor.lifetime_);
    generation_ = lifetime_->generation.load(std::memory_order_relaxed);
}

bool Borrow::callIfValid(FunctionRef<void()> function) const {
    const Visited::Visit visit(*lifetime_, std::memory_order_seq_cst);
    if (lifetime_->generation.load() != generation_) return false;
    function();
    return true;
}

void Borrow::invalidateAll(Executor& executor, bool awaitsCalls) noexcept {
    ExecutorLifetime* lifetime = executor.lifetime_.load();
    if (lifetime == nullptr) return;
    lifetime->generation.fetch_add(1);
    if (awaitsCalls && lifetime->forkGeneration == process::getForkGeneration()) lifetime->awaitVisitors();
    executor.lifetime_.store(nullptr);
    lifetime->generation.fetch_add(1);  // for a Borrow that one of those calls has created meanwhile
    lifetime->deallocate();
}

void Borrow::throwInvalid() {
    throw RejectedExecutionException("the executor was passed by reference, and has been destroyed");
}

}  // namespace detail

// The derived part is already destroyed, so waiting for calls in progress would protect nothing.
Executor::~Executor() {
    detail::Borrow::invalidateAll(*this, false);
}

}  // namespace juc

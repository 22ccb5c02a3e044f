#include <juc/detail/sync/Parker.hpp>

#include "base/Process.hpp"
#include "base/ThreadExit.hpp"

#include <map>

namespace juc::detail {
namespace {

void abandonParker(Parker* parker) noexcept {
    currentParker = nullptr;
    parker->release();
}

}  // namespace

JUC_THREAD_WORD Parker* currentParker = nullptr;

struct Parker::Registry {
    using ParkersById = std::map<std::uint32_t, Parker*>;

    /// Adds a parker to the free list. It allocates before it locks, since operator new may be the user's.
    void addFreeParker() {
        ParkersById allocated{{0, nullptr}};
        auto node = allocated.extract(0);
        auto* parker = new Parker(++lastId);
        node.key() = parker->id_;
        node.mapped() = parker;
        const std::lock_guard guard(lock);
        byId.insert(std::move(node));
        parker->older_ = newest.load();
        newest.store(parker);
        parker->nextFree_ = std::exchange(free, parker);
    }

    /// The parent's other threads do not exist in the child, and new threads will reuse their stacks.
    void resetInChild() const noexcept {
        for (Parker* parker = newest.load(); parker != nullptr; parker = parker->older_) {
            // The holder of this lock may also have held the bridge's.
            if (parker->interruptLock_.isLocked() || parker != currentParker) parker->bridge_ = nullptr;
            parker->interruptLock_.unlock();  // which has no effect if it is not locked
            if (parker == currentParker) continue;
            parker->stopScopes_ = {};
            parker->inlineScopes_ = {};
            parker->visited_.store(nullptr);
        }
    }

    ParkersById byId;
    Parker* free = nullptr;
    std::uint64_t leaseCount = 0;
    Atomic<std::uint32_t> lastId{0};
    Atomic<Parker*> newest{nullptr};
    AdaptiveMutex lock;
};

Parker& Parker::lease() {
    auto& registry = process::global<Registry>();
    for (;; registry.addFreeParker()) {
        const std::lock_guard guard(registry.lock);
        if (Parker* parker = registry.free) {
            registry.free = parker->nextFree_;
            parker->serial_ = ++registry.leaseCount;
            parker->retain();
            return *parker;
        }
    }
}

void Parker::release() noexcept {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) > 1) return;
    word_.store(0);
    setIdle(false);
    auto& registry = process::global<Registry>();
    const std::lock_guard guard(registry.lock);
    nextFree_ = std::exchange(registry.free, this);
}

void Parker::adopt() noexcept {
    retain();
    currentParker = this;
    atThreadExit<abandonParker>(this);
}

[[gnu::noinline]] Parker& Parker::adoptNew() {
    Parker& parker = lease();
    parker.adopt();
    parker.release();
    return parker;
}

Parker& Parker::byId(std::uint32_t id) noexcept {
    auto& registry = process::global<Registry>();
    const std::lock_guard guard(registry.lock);
    return *registry.byId.find(id)->second;
}

void Parker::forEach(FunctionRef<void(Parker&)> action) {
    for (Parker* parker = process::global<Registry>().newest.load(); parker != nullptr; parker = parker->older_) {
        action(*parker);
    }
}

WaitResult Parker::parkUntil(FunctionRef<bool()> ready, Deadline deadline, Interruptible interruptible) {
    while (!ready()) {
        if (interruptible == Interruptible::YES && mayBeAlerted() && isAlerted()) return WaitResult::INTERRUPTED;
        if (deadline.hasPassed()) return WaitResult::TIMED_OUT;
        sleep(interruptible == Interruptible::YES ? UNPARKED | alerts_ : UNPARKED, deadline);
    }
    return WaitResult::READY;
}

// Sleeper and waker each change the one word with a read-modify-write. If the waker comes first, the sleeper sees
// its bit and does not sleep. Otherwise the waker sees SLEEPING, and the kernel either wakes the sleeper or finds
// the word changed. Clearing UNPARKED acquires what the waker wrote before it.
void Parker::sleep(std::uint32_t wakeOn, Deadline deadline) noexcept {
    const std::uint32_t sleeping = deadline.isNever() ? SLEEPING : SLEEPING | TIMED;
    const std::uint32_t word = word_.fetch_or(sleeping) | sleeping;
    if ((word & wakeOn) == 0) platform::sleepWhile(word_, word, deadline.instant());
    word_.fetch_and(~(SLEEPING | TIMED | UNPARKED));
}

[[gnu::noinline]] void Parker::raise(std::uint32_t bits) noexcept {
    const std::uint32_t before = word_.fetch_or(bits);
    if ((before & SLEEPING) != 0 && (before & bits) != bits) platform::wake(word_);
}

bool Parker::takePermit() noexcept {
    return (word_.load() & PERMIT) != 0 && (word_.fetch_and(~PERMIT) & PERMIT) != 0;
}

Parker::Activity Parker::activity() const noexcept {
    const std::uint32_t word = word_.load();
    if ((word & SLEEPING) == 0 || (word & UNPARKED) != 0) return Activity::AWAKE;
    return (word & TIMED) != 0 ? Activity::TIMED_WAITING : Activity::WAITING;
}

}  // namespace juc::detail

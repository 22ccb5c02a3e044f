#include <juc/ReentrantReadWriteLock.hpp>

#include "base/ThreadExit.hpp"

#include <algorithm>
#include <vector>

namespace juc {
namespace {

using detail::QueuedSynchronizer;

/// The read locks that the calling thread holds, with an entry for each hold.
class ReadHolds {
public:
    /// Makes sure that add() cannot fail.
    static void reserve() {
        if (detail::firstReadHold != nullptr) reserveMore();
    }

    static void add(const Lock* lock) {
        if (detail::firstReadHold == nullptr) {
            detail::firstReadHold = lock;
        } else {
            others->push_back(lock);
        }
    }

    static bool removeOther(const Lock* lock) noexcept {
        if (others == nullptr) return false;
        const auto hold = std::find(others->rbegin(), others->rend(), lock);
        if (hold == others->rend()) return false;
        *hold = others->back();
        others->pop_back();
        return true;
    }

    static int count(const Lock* lock) noexcept {
        return int{detail::firstReadHold == lock} +
               (others != nullptr ? static_cast<int>(std::count(others->begin(), others->end(), lock)) : 0);
    }

private:
    using Others = std::vector<const Lock*>;

    static void drop(Others* /*list*/) noexcept { delete std::exchange(others, nullptr); }

    static void reserveMore() {
        if (others == nullptr) detail::atThreadExit<drop>(others = new Others);
        if (others->size() == others->capacity()) others->reserve(2 * others->size() + 4);
    }

    static inline JUC_THREAD_WORD Others* others = nullptr;
};

}  // namespace

JUC_THREAD_WORD const Lock* detail::firstReadHold = nullptr;

bool ReentrantReadWriteLock::ReadLock::tryLock() {
    ReadHolds::reserve();
    if (!tryShare()) return false;
    ReadHolds::add(this);
    return true;
}

detail::WaitResult ReentrantReadWriteLock::ReadLock::acquire(Duration timeout,
                                                             detail::Interruptible interruptible) {
    if (interruptible == detail::Interruptible::YES) detail::throwIfInterrupted();
    ReadHolds::reserve();
    QueuedSynchronizer& line = writer_.line_;
    // A thread that holds the lock already must not queue behind one that is waiting for it.
    const auto holdsItAlready = [&] { return writer_.isHeldByCurrentThread() || ReadHolds::count(this) > 0; };
    const bool mayTry = !(line.mustQueue() || line.isFirstExclusive()) || holdsItAlready();
    const detail::WaitResult wake =
        mayTry && tryShare() ? detail::WaitResult::READY
                             : line.await([this] { return tryShare(); }, QueuedSynchronizer::Mode::SHARED,
                                          detail::Deadline::after(timeout), interruptible);
    if (wake == detail::WaitResult::READY) ReadHolds::add(this);
    return wake;
}

void ReentrantReadWriteLock::ReadLock::forgetOtherHold() const {
    if (!ReadHolds::removeOther(this))
        throw IllegalMonitorStateException("the calling thread does not hold the read lock");
}

Condition ReentrantReadWriteLock::ReadLock::newCondition() {
    throw IllegalStateException("a read lock has no conditions: use the write lock's");
}

std::string ReentrantReadWriteLock::ReadLock::toString() const {
    return "ReadLock[Read locks = " + std::to_string(writer_.line_.state() / WriteLock::READER) + ']';
}

int ReentrantReadWriteLock::getReadHoldCount() const noexcept {
    return ReadHolds::count(&reader_);
}

std::string ReentrantReadWriteLock::toString() const {
    return "ReentrantReadWriteLock[Write locks = " + std::to_string(writer_.getOwnerHoldCount()) +
           ", Read locks = " + std::to_string(getReadLockCount()) + ']';
}

}  // namespace juc

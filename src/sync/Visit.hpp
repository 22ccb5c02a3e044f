#pragma once

#include <juc/detail/sync/Parker.hpp>

namespace juc::detail {

/// An object that may be destroyed while other threads are still returning from its methods.
///
/// A visitor notes the object in its own parker: two plain stores, where a reference count would cost two contended
/// atomic writes. No fence is needed: the destroyer has a right to act only once it has seen some effect of the
/// call, such as the task having run, and the note was written before that. A visit within a visit finds the parker
/// taken, and is counted in the object.
class Visited {
public:
    /// While it lasts, no other thread can destroy the object.
    class Visit {
    public:
        explicit Visit(Visited& object, std::memory_order order = std::memory_order_release)
            : parker_(currentParker) {
            if (parker_ != nullptr && parker_->visited_.load(std::memory_order_relaxed) == nullptr) [[likely]] {
                parker_->visited_.store(&object, order);
            } else {
                parker_ = nullptr;
                beginCounted(object);
            }
        }

        Visit(const Visit&) = delete;
        Visit& operator=(const Visit&) = delete;

        ~Visit() {
            if (parker_ != nullptr) [[likely]] {
                parker_->visited_.store(nullptr, std::memory_order_release);
            } else {
                endCounted();
            }
        }

    private:
        friend class Visited;

        static JUC_THREAD_WORD Visit* innermostCounted;

        void beginCounted(Visited& object);
        void endCounted() noexcept;
        void uncount() const noexcept;

        Parker* parker_;
        // Set only for a visit that is counted.
        mutable Visited* object_;  // null once it no longer is
        Visit* outer_;
    };

    /// Waits until no other thread is visiting, and ends the calling thread's own visits.
    void awaitVisitors() noexcept;

    bool hasVisitors() const noexcept;

private:
    Atomic<int> countedVisits_{0};
};

}  // namespace juc::detail

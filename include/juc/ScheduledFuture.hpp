#pragma once

#include <juc/Future.hpp>
#include <juc/detail/future/Timer.hpp>

namespace juc {

namespace detail {
JUC_API Duration delayOf(const FutureCore& scheduled) noexcept;
JUC_API bool isPeriodic(const FutureCore& scheduled) noexcept;
JUC_API int compareDeadlines(const FutureCore& left, const FutureCore& right) noexcept;
}  // namespace detail

/// The future of a task that runs after a delay. A periodic task's is done only when it is cancelled or throws.
///
/// It may outlive its executor.
template <class T>
class ScheduledFuture : public Future<T> {
public:
    /// Java's null.
    ScheduledFuture() = default;

    /// The time until the next run is due; negative once it is overdue.
    Duration getDelay() const { return detail::delayOf(this->core()); }

    /// The same, in `unit`.
    std::int64_t getDelay(TimeUnit unit) const { return getDelay().to(unit); }

    /// Whether it repeats.
    bool isPeriodic() const { return detail::isPeriodic(this->core()); }

    /// Negative if this task is due before `other`, positive if after, and zero for the same task.
    template <class U>
    int compareTo(const ScheduledFuture<U>& other) const {
        return detail::compareDeadlines(this->core(),
                                        *detail::requireNonNull(detail::Access::node(other), "other"));
    }

private:
    friend struct detail::Access;

    explicit ScheduledFuture(detail::Observer<detail::FutureCore> node) noexcept : Future<T>(std::move(node)) {}
};

}  // namespace juc

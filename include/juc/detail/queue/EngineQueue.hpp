#pragma once

#include <juc/BlockingQueue.hpp>
#include <juc/detail/sync/Parker.hpp>
#include <juc/detail/task/Target.hpp>

namespace juc::detail {

/// A BlockingQueue whose methods each go straight to an engine, and never through one another. So, as in Java, a
/// subclass that overrides one of them changes only that one.
template <class T, class Engine>
class EngineQueue : public BlockingQueue<T> {
public:
    using typename BlockingQueue<T>::Predicate;
    using BlockingQueue<T>::drainTo;
    using BlockingQueue<T>::offer;
    using BlockingQueue<T>::poll;
    using BlockingQueue<T>::put;

    [[gnu::flatten]] bool offer(T&& item) override { return engine_.tryPush(checked(item)); }
    bool offer(T&& item, Duration timeout) override { return push(item, timeout); }
    void put(T&& item) override { push(item, Duration::forever()); }

    std::optional<T> poll() override { return engine_.tryPop(); }
    std::optional<T> poll(Duration timeout) override { return pop(timeout); }
    [[gnu::flatten]] T take() override {
        throwIfInterrupted();
        return engine_.take();
    }

    int size() const override { return engine_.size(); }
    int remainingCapacity() const override { return engine_.capacity() - engine_.size(); }
    bool anyMatch(Predicate matches) const override { return engine_.anyMatch(matches); }
    std::vector<T> extractIf(Predicate matches, int most) override { return engine_.extractIf(matches, most); }
    bool waitsInterruptibly() const override { return true; }

    int drainTo(std::vector<T>& sink, int most) override {
        // Stopping at the present size keeps busy producers from holding the caller for ever.
        const int limit = engine_.capacity() == 0 ? most : std::min(most, engine_.size());
        return this->drainWith([this] { return engine_.tryPop(); }, sink, limit);
    }

protected:
    template <class... Args>
    explicit EngineQueue(std::in_place_t, Args&&... args) : engine_(std::forward<Args>(args)...) {}

    Engine& engine() noexcept { return engine_; }
    const Engine& engine() const noexcept { return engine_; }

    static T& checked(T& item) {
        if constexpr (JucHandle<T>) requireNonNull(item, "item");
        return item;
    }

    /// For constructors, in which offer() would not reach a subclass anyway.
    template <class Items>
    void fill(Items&& items) {
        for (auto&& source : items) {
            T item(detail::forwardItem<Items>(source));
            if (!engine_.tryPush(checked(item)))
                detail::throwBadArgument("capacity", "enough for the items", engine_.capacity());
        }
    }

private:
    std::optional<T> extractFirst(Predicate matches) override { return engine_.extractFirst(matches); }

    bool push(T& item, Duration timeout) {
        checked(item);
        throwIfInterrupted();
        return engine_.push(item, timeout);
    }

    std::optional<T> pop(Duration timeout) {
        throwIfInterrupted();
        return engine_.pop(timeout);
    }

    Engine engine_;
};

}  // namespace juc::detail

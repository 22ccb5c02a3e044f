#pragma once

#include <juc/detail/queue/DequeStore.hpp>
#include <juc/detail/queue/EngineQueue.hpp>

namespace juc {

/// A queue with two ends, unbounded unless it is given a capacity.
///
/// BlockingQueue's methods add at the back and remove at the front, by calling the virtual `Last` and `First`
/// methods. A method that takes `T&&` moves from it only when it adds it. As in Java, an untimed put or take that
/// need not wait succeeds even on an interrupted thread.
template <std::move_constructible T>
class LinkedBlockingDeque : public detail::EngineQueue<T, detail::LockedDeque<T>> {
    using End = detail::End;

public:
    using LinkedBlockingDeque::EngineQueue::offer;
    using LinkedBlockingDeque::EngineQueue::poll;
    using LinkedBlockingDeque::EngineQueue::put;

    /// An unbounded deque.
    LinkedBlockingDeque() : LinkedBlockingDeque(INT_MAX) {}

    /// @throws IllegalArgumentException unless `capacity` is positive
    explicit LinkedBlockingDeque(int capacity)
        : LinkedBlockingDeque::EngineQueue(std::in_place, detail::requirePositive(capacity, "capacity"), false) {}

    /// An unbounded deque that starts with `items`.
    template <RangeOf<T> Items>
    explicit LinkedBlockingDeque(Items items) : LinkedBlockingDeque() {
        this->fill(std::move(items));
    }

    /// @name BlockingQueue's methods, at either end
    /// @{
    virtual bool offerFirst(T&& item) { return this->engine().tryPush(this->checked(item), End::FRONT); }
    virtual bool offerLast(T&& item) { return this->engine().tryPush(this->checked(item), End::BACK); }
    virtual bool offerFirst(T&& item, Duration timeout) {
        return timed().push(this->checked(item), timeout, End::FRONT);
    }
    virtual bool offerLast(T&& item, Duration timeout) {
        return timed().push(this->checked(item), timeout, End::BACK);
    }
    virtual void putFirst(T&& item) { this->engine().push(this->checked(item), Duration::forever(), End::FRONT); }
    virtual void putLast(T&& item) { this->engine().push(this->checked(item), Duration::forever(), End::BACK); }
    virtual std::optional<T> pollFirst() { return this->engine().tryPop(End::FRONT); }
    virtual std::optional<T> pollLast() { return this->engine().tryPop(End::BACK); }
    virtual std::optional<T> pollFirst(Duration timeout) { return timed().pop(timeout, End::FRONT); }
    virtual std::optional<T> pollLast(Duration timeout) { return timed().pop(timeout, End::BACK); }
    virtual T takeFirst() { return this->engine().take(End::FRONT); }
    virtual T takeLast() { return this->engine().take(End::BACK); }

    void addFirst(T&& item) { offerFirst(std::move(item)) || this->throwFull(); }
    void addLast(T&& item) { offerLast(std::move(item)) || this->throwFull(); }
    T removeFirst() { return this->orThrow(pollFirst()); }
    T removeLast() { return this->orThrow(pollLast()); }
    std::optional<T> peekFirst() const { return this->peek(); }
    std::optional<T> peekLast() const {
        std::optional<T> last;
        const auto copy = [&](const T& item) { return last.emplace(item), true; };
        this->engine().inspect([&](const auto& store) { return store.anyMatch(copy, End::BACK); });
        return last;
    }
    T getFirst() const { return this->orThrow(peekFirst()); }
    T getLast() const { return this->orThrow(peekLast()); }
    bool removeFirstOccurrence(const T& item) { return this->remove(item); }
    bool removeLastOccurrence(const T& item) {
        const auto equals = [&](const T& queued) { return queued == item; };
        return !this->engine().edit([&](auto& store) { return store.extractIf(equals, 1, End::BACK); }).empty();
    }
    /// @}

    /// @name As a stack, at the front
    /// @{
    void push(T&& item) { addFirst(std::move(item)); }
    T pop() { return removeFirst(); }
    /// @}

    /// @name The same, with a copy or with Java's time arguments
    /// @{
    bool offerFirst(const T& item) { return offerFirst(T(item)); }
    bool offerLast(const T& item) { return offerLast(T(item)); }
    bool offerFirst(const T& item, Duration timeout) { return offerFirst(T(item), timeout); }
    bool offerLast(const T& item, Duration timeout) { return offerLast(T(item), timeout); }
    bool offerFirst(T&& item, std::int64_t time, TimeUnit unit) {
        return offerFirst(std::move(item), {time, unit});
    }
    bool offerLast(T&& item, std::int64_t time, TimeUnit unit) { return offerLast(std::move(item), {time, unit}); }
    bool offerFirst(const T& item, std::int64_t time, TimeUnit unit) { return offerFirst(T(item), {time, unit}); }
    bool offerLast(const T& item, std::int64_t time, TimeUnit unit) { return offerLast(T(item), {time, unit}); }
    void putFirst(const T& item) { putFirst(T(item)); }
    void putLast(const T& item) { putLast(T(item)); }
    void addFirst(const T& item) { addFirst(T(item)); }
    void addLast(const T& item) { addLast(T(item)); }
    void push(const T& item) { push(T(item)); }
    std::optional<T> pollFirst(std::int64_t time, TimeUnit unit) { return pollFirst(Duration(time, unit)); }
    std::optional<T> pollLast(std::int64_t time, TimeUnit unit) { return pollLast(Duration(time, unit)); }
    /// @}

    /// @cond
    bool offer(T&& item) override { return offerLast(std::move(item)); }
    bool offer(T&& item, Duration timeout) override { return offerLast(std::move(item), timeout); }
    void put(T&& item) override { putLast(std::move(item)); }
    std::optional<T> poll() override { return pollFirst(); }
    std::optional<T> poll(Duration timeout) override { return pollFirst(timeout); }
    T take() override { return takeFirst(); }
    /// @endcond

private:
    detail::LockedDeque<T>& timed() {
        detail::throwIfInterrupted();
        return this->engine();
    }
};

}  // namespace juc

#pragma once

#include <juc/detail/queue/DequeStore.hpp>
#include <juc/detail/queue/SegmentQueue.hpp>

#include <memory>

namespace juc::detail {

/// The fast engine, or the fair one, as the constructor is told.
template <class T>
class ArrayEngine {
    template <class Self, class Action>
    static auto on(Self& self, Action action) {
        return self.fair_ ? action(*self.fair_) : action(self.fast_);
    }

public:
    ArrayEngine(int capacity, bool fair)
        : fair_(fair ? std::make_unique<LockedDeque<T>>(capacity, true) : nullptr), fast_(capacity) {}

    bool tryPush(T& item) {
        return on(*this, [&](auto& engine) { return engine.tryPush(item); });
    }

    std::optional<T> tryPop() {
        return on(*this, [](auto& engine) { return engine.tryPop(); });
    }

    bool push(T& item, Duration timeout) {
        return on(*this, [&](auto& engine) { return engine.push(item, timeout); });
    }

    std::optional<T> pop(Duration timeout) {
        return on(*this, [&](auto& engine) { return engine.pop(timeout); });
    }

    T take() { return fair_ ? fair_->take() : fast_.take(); }

    std::optional<T> extractFirst(FunctionRef<bool(const T&)> matches) {
        return on(*this, [&](auto& engine) { return engine.extractFirst(matches); });
    }

    int capacity() const noexcept { return fast_.capacity(); }

    int size() const noexcept {
        return on(*this, [](auto& engine) { return engine.size(); });
    }

    bool anyMatch(FunctionRef<bool(const T&)> matches) const {
        return on(*this, [&](auto& engine) { return engine.anyMatch(matches); });
    }

    std::vector<T> extractIf(FunctionRef<bool(const T&)> matches, int most) {
        return on(*this, [&](auto& engine) { return engine.extractIf(matches, most); });
    }

private:
    const std::unique_ptr<LockedDeque<T>> fair_;
    SegmentQueue<T> fast_;
};

}  // namespace juc::detail

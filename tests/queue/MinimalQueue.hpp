#pragma once

#include <juc/BlockingQueue.hpp>

#include <deque>
#include <mutex>

namespace support {

/// A user's queue, with only the overrides that it has to have.
class MinimalQueue final : public juc::BlockingQueue<int> {
public:
    explicit MinimalQueue(int capacity) : capacity_(capacity) {}

    bool offer(int&& item) override {
        const std::lock_guard guard(mutex_);
        if (std::ssize(items_) == capacity_) return false;
        items_.push_back(item);
        return true;
    }

    std::optional<int> poll(juc::Duration timeout) override {
        const auto start = std::chrono::steady_clock::now();
        for (juc::Duration pause;; pause = std::chrono::microseconds(100)) {
            juc::Thread::sleep(pause);
            if (const auto item = BlockingQueue::poll()) return item;
            if (timeout <= std::chrono::steady_clock::now() - start) return std::nullopt;
        }
    }

    int size() const override {
        const std::lock_guard guard(mutex_);
        return static_cast<int>(items_.size());
    }

    bool anyMatch(Predicate matches) const override {
        const std::lock_guard guard(mutex_);
        return std::any_of(items_.begin(), items_.end(), matches);
    }

    std::vector<int> extractIf(Predicate matches, int most) override {
        const std::lock_guard guard(mutex_);
        std::vector<int> found;
        for (auto item = items_.begin(); item != items_.end() && std::ssize(found) < most;) {
            const bool wanted = matches(*item);
            if (wanted) found.push_back(*item);
            item = wanted ? items_.erase(item) : item + 1;
        }
        return found;
    }

private:
    const int capacity_;
    mutable std::mutex mutex_;
    std::deque<int> items_;
};

}  // namespace support

#pragma once

#include <juc/Duration.hpp>
#include <juc/detail/base/PoolAllocated.hpp>
#include <juc/detail/queue/Cell.hpp>
#include <juc/detail/queue/QueueCursor.hpp>
#include <juc/detail/sync/IdleWaiters.hpp>

#include <algorithm>
#include <climits>
#include <optional>
#include <span>

namespace juc::detail {

/// The FIFO queue on the pools' hot path: linked segments of cells, and two ends that share almost nothing.
///
/// Each end has a lock, and an index that counts the items which have passed it. An operation takes effect when it
/// stores its index, and its unlock places that store in the sequentially consistent order. "Empty", "full" and the
/// size are decided by QueueCursor::loadIndex(), which the pools and users' own flags rely on when they write and
/// then read.
///
/// Consumers read only below the tail index and producers write only at it, so a cell has one user at a time. A
/// segment is freed only when an item beyond it exists, by when the producers have left it.
template <std::move_constructible T>
class SegmentQueue {
public:
    explicit SegmentQueue(int capacity) : capacity_(static_cast<std::uint64_t>(capacity)) {
        head_.position = tail_.position = {new Segment(nullptr), 0};
    }

    SegmentQueue(const SegmentQueue&) = delete;
    SegmentQueue& operator=(const SegmentQueue&) = delete;

    ~SegmentQueue() {
        for (Backoff backoff; inFlightCount_.load(std::memory_order_acquire) > 0;) backoff.pause();
        tail_.lock.awaitUnused();
        head_.lock.awaitUnused();
        for (std::uint64_t count = tail_.index.load() - head_.index.load(); count > 0; --count) {
            std::destroy_at(&headCell());
            ++head_.position.offset;
        }
        for (Segment* segment = head_.position.segment; segment != nullptr;)
            delete std::exchange(segment, segment->next);
    }

    bool tryPush(T& item) { return tryPush(item, nullptr); }

    std::optional<T> tryPop() {
        std::optional<T> item;
        tryPop(item, nullptr);
        return item;
    }

    bool push(T& item, Duration timeout) {
        if (tail_.index.load() >= tail_.getCachedIndex() + capacity_) tail_.throttle.awaitNextPoll();
        return tryPush(item, nullptr) || awaitCapacity(item, timeout);
    }

    std::optional<T> pop(Duration timeout) {
        std::optional<T> item;
        throttleConsumer();
        if (!tryPop(item, nullptr)) awaitItem(item, timeout);
        return item;
    }

    /// If the move of `T` can throw, the item is moved once, into the result, and removed only after that.
    T take() {
        if constexpr (std::is_nothrow_move_constructible_v<T>) {
            return *pop(Duration::forever());
        } else {
            const auto isAvailable = [this] { return hasItem(); };
            for (;; detail::checkWaitResult(tail_.waiters.await(isAvailable, isAvailable, Deadline::never()))) {
                DeferredUnpark wakeup;
                const std::lock_guard guard(head_.lock);
                if (isEmptyAt(head_.index.load())) continue;
                const auto removal = detail::makeSuccessGuard([&] { wakeup = removeHead(); });
                return T(std::move(headCell().item()));
            }
        }
    }

    /// For a consumer that will block if it finds no item, before tryPop().
    void throttleConsumer() noexcept {
        if (head_.index.load() >= head_.getCachedIndex()) head_.throttle.awaitNextPoll();
    }

    int capacity() const noexcept { return static_cast<int>(capacity_); }

    bool isEmpty() const noexcept {
        const std::uint64_t head = head_.loadIndex();
        return head >= tail_.loadIndex();
    }

    int size() const noexcept {
        for (int attempt = 0; attempt < 3; ++attempt) {
            const std::uint64_t head = head_.loadIndex();
            const std::uint64_t tail = tail_.loadIndex();
            if (head == head_.loadIndex()) return static_cast<int>(tail - head);
        }
        const std::lock_guard guard(head_.lock);
        return static_cast<int>(tail_.loadIndex() - head_.loadIndex());
    }

    bool anyMatch(FunctionRef<bool(const T&)> matches) const {
        const std::lock_guard guard(head_.lock);
        return walk([&](Position position) { return matches(position.cell().item()); });
    }

    std::vector<T> extractIf(FunctionRef<bool(const T&)> matches, int most) {
        if (most <= 0) return {};
        return detail::extractItems(matches, [&](const auto& test) { return extractCells(test, most); });
    }

    std::optional<T> extractFirst(FunctionRef<bool(const T&)> matches) {
        std::optional<T> item;
        DeferredUnpark wakeup;
        const std::lock_guard guard(head_.lock);
        Position found{};
        if (walk([&](Position position) { return matches((found = position).cell().item()); })) {
            item.emplace(std::move(found.cell().item()));
            closeGaps({&found, 1});
            wakeup = head_.waiters.signal();
        }
        return item;
    }

private:
    // Long enough that allocating is rare, short enough that an idle queue is small.
    static constexpr std::size_t cellsInSegment =
        platform::isModelChecking ? 2 : (2048 - 2 * sizeof(void*)) / sizeof(Cell<T>);

    struct Segment : PoolAllocated {
        explicit Segment(Segment* before) noexcept : previous(before) {}
        ~Segment() {}  // NOLINT(modernize-use-equals-default): the union would delete it.

        Segment* previous;
        Segment* next = nullptr;
        union {
            Cell<T> cells[cellsInSegment];  // NOLINT(modernize-avoid-c-arrays): each has a lifetime of its own.
        };
    };

    /// `offset` may be one past the end, until there is an item in the next segment.
    struct Position {
        Segment* segment;
        std::size_t offset;

        Cell<T>& cell() const noexcept { return segment->cells[offset]; }
        void stepBack() noexcept {
            *this = offset > 0 ? Position{segment, offset - 1} : Position{segment->previous, cellsInSegment - 1};
        }
        bool operator==(const Position&) const = default;
    };

    /// A thread that succeeds inside IdleWaiters::await() may release another, which may then destroy the queue. So
    /// it counts itself before it stores its index, and the destructor waits until it has returned from there.
    class InFlightGuard {
    public:
        explicit InFlightGuard(Atomic<int>& count) noexcept : count_(count) {}
        InFlightGuard(const InFlightGuard&) = delete;
        InFlightGuard& operator=(const InFlightGuard&) = delete;

        ~InFlightGuard() {
            if (isCounted_) count_.fetch_sub(1, std::memory_order_release);
        }

        void begin() noexcept {
            isCounted_ = true;
            count_.fetch_add(1, std::memory_order_relaxed);
        }

    private:
        Atomic<int>& count_;
        bool isCounted_ = false;
    };

    bool hasItem() noexcept {
        tail_.awaitSection();
        return !isEmpty();
    }

    // Each end uses its cached copy of the other's index for as long as it can, so that cache lines rarely move.

    bool isFullAt(std::uint64_t tail) noexcept {
        return tail >= tail_.getCachedIndex() + capacity_ && tail >= tail_.refreshCachedIndex(head_) + capacity_;
    }

    bool isEmptyAt(std::uint64_t head) noexcept {
        return head >= head_.getCachedIndex() && head >= head_.refreshCachedIndex(tail_);
    }

    bool tryPush(T& item, InFlightGuard* inFlight) {
        if (isFullAt(tail_.index.load())) return false;
        DeferredUnpark wakeup;
        const std::lock_guard guard(tail_.lock);
        const std::uint64_t index = tail_.index.load(std::memory_order_relaxed);
        if (isFullAt(index)) [[unlikely]]
            return false;
        Position& position = tail_.position;
        if (position.offset == cellsInSegment) [[unlikely]]
            position = {position.segment->next = new Segment(position.segment), 0};
        std::construct_at(&position.cell(), std::move(item));
        ++position.offset;
        if (inFlight != nullptr) inFlight->begin();
        tail_.index.store(index + 1, std::memory_order_release);
        wakeup = tail_.waiters.signal();
        return true;
    }

    bool tryPop(std::optional<T>& item, InFlightGuard* inFlight) {
        if (isEmptyAt(head_.index.load())) return false;
        DeferredUnpark wakeup;
        const std::lock_guard guard(head_.lock);
        if (isEmptyAt(head_.index.load(std::memory_order_relaxed))) [[unlikely]]
            return false;
        item.emplace(std::move(headCell().item()));
        if (inFlight != nullptr) inFlight->begin();
        wakeup = removeHead();
        return true;
    }

    /// Under the head's lock, destroys the first cell.
    DeferredUnpark removeHead() noexcept {
        std::destroy_at(&headCell());
        ++head_.position.offset;
        head_.index.store(head_.index.load(std::memory_order_relaxed) + 1, std::memory_order_release);
        return head_.waiters.signal();
    }

    [[gnu::noinline]] bool awaitCapacity(T& item, Duration timeout) {
        InFlightGuard inFlight(inFlightCount_);
        const auto hasCapacity = [this] { return head_.awaitSection(), !isFullAt(tail_.index.load()); };
        return detail::checkWaitResult(
            head_.waiters.await([&] { return tryPush(item, &inFlight); }, hasCapacity, Deadline::after(timeout)));
    }

    [[gnu::noinline]] void awaitItem(std::optional<T>& item, Duration timeout) {
        InFlightGuard inFlight(inFlightCount_);
        detail::checkWaitResult(tail_.waiters.await([&] { return tryPop(item, &inFlight); },
                                                    [this] { return hasItem(); }, Deadline::after(timeout)));
    }

    /// The queue is not empty.
    Cell<T>& headCell() noexcept {
        if (head_.position.offset == cellsInSegment) [[unlikely]] {
            delete std::exchange(head_.position.segment, head_.position.segment->next);
            head_.position.offset = 0;
        }
        return head_.position.cell();
    }

    /// Under the head's lock, visits the items until `visit` returns true. Producers carry on.
    template <class Visit>
    bool walk(Visit visit) const {
        Position position = head_.position;
        for (std::uint64_t count = tail_.loadIndex() - head_.index.load(); count > 0; --count, ++position.offset) {
            if (position.offset == cellsInSegment) position = {position.segment->next, 0};
            if (visit(position)) return true;
        }
        return false;
    }

    std::vector<Cell<T>> extractCells(FunctionRef<bool(const T&)> matches, int most) {
        std::vector<Cell<T>> extracted;
        DeferredUnpark wakeup;
        const std::lock_guard guard(head_.lock);
        std::vector<Position> found;
        walk([&](Position position) {
            if (matches(position.cell().item())) found.push_back(position);
            return std::cmp_equal(found.size(), most);
        });
        if (found.empty()) return extracted;
        extracted.reserve(found.size());
        for (const Position position : found) extracted.push_back(std::move(position.cell()));
        closeGaps(found);
        wakeup = head_.waiters.signal();
        return extracted;
    }

    /// Moves the items in front of the gaps towards the tail, and the head after them.
    void closeGaps(std::span<const Position> gaps) noexcept {
        headCell();
        Position to = gaps.back();
        auto gap = gaps.rbegin() + 1;
        for (Position from = to; from != head_.position;) {
            from.stepBack();
            if (gap != gaps.rend() && from == *gap) {
                ++gap;
            } else {
                to.cell() = std::move(from.cell());
                to.stepBack();
            }
        }
        for (std::size_t count = gaps.size(); count > 0; --count, ++head_.position.offset)
            std::destroy_at(&headCell());
        head_.index.store(head_.index.load() + gaps.size(), std::memory_order_release);
    }

    const std::uint64_t capacity_;
    mutable QueueCursor<Position> head_{IdleWaiters::Order::FIFO};
    QueueCursor<Position> tail_{IdleWaiters::Order::LIFO};
    Atomic<int> inFlightCount_{0};
};

}  // namespace juc::detail

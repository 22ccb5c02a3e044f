// Offer against take against remove.

#include "History.hpp"
#include "Scenario.hpp"

#include <list>

namespace schedules {
namespace {

struct Item {
    int number;
    Plain data{};
};

using Queue = BlockingQueue<Item>;

int numberOf(const std::optional<Item>& item) {
    return item ? item->number : 0;
}

int perform(const Operation& operation, Queue& queue) {
    switch (operation.kind) {
        case Operation::OFFER:
            return queue.offer({operation.item}) ? 1 : 0;
        case Operation::TIMED_OFFER:
            return queue.offer({operation.item}, shortTime()) ? 1 : 0;
        case Operation::PUT:
            return queue.put({operation.item}), 1;
        case Operation::POLL:
            return numberOf(queue.poll());
        case Operation::TIMED_POLL:
            return numberOf(queue.poll(shortTime()));
        case Operation::TAKE:
            return queue.take().number;
        case Operation::REMOVE:
            return queue.removeIf([&](const Item& item) { return item.number == operation.item; }) ? 1 : 0;
        case Operation::PEEK:
            return numberOf(queue.peek());
        case Operation::SIZE:
            break;
    }
    return queue.size();
}

/// Makes random calls from several threads, and interrupts some. No thread may be left waiting for what is there.
class Trial {
public:
    Trial(Queue& queue, int capacity) : queue_(queue), capacity_(capacity) {}

    std::vector<Operation> run() {
        std::list<std::vector<Operation>> records(1);
        for (int count = below(4); count > 0; --count) call(Operation::OFFER, records.front());
        Actors actors;
        for (int count = 2 + below(3); count > 0; --count) {
            const Thread actor = actors.add([this, &record = records.emplace_back()] { act(record); });
            if (oneIn(5)) dawdle(), actor.interrupt();
        }
        settle();
        require(taking_ == 0 || (queue_.isEmpty() && putting_ == 0), "no item sits beside a sleeping taker");
        require(putting_ == 0 || queue_.size() == capacity_, "no room sits beside a sleeping producer");
        ++over_;
        actors.interrupt();
        actors.join();
        while (call(Operation::POLL, records.front()) != 0) continue;

        std::vector<Operation> history;
        for (const auto& record : records) history.insert(history.end(), record.begin(), record.end());
        return history;
    }

private:
    void act(std::vector<Operation>& record) {
        using enum Operation::Kind;
        const int role = below(5);
        for (int count = 1 + below(3); count > 0 && over_ == 0; --count) {
            const auto kind = role < 2   ? oneOf({OFFER, TIMED_OFFER, PUT})
                              : role < 4 ? oneOf({POLL, TIMED_POLL, TAKE, TAKE})
                                         : oneOf({REMOVE, REMOVE, PEEK, SIZE, OFFER, POLL});
            throws<InterruptedException>([&] { call(kind, record); });
        }
    }

    /// A call that is interrupted must have no effect, so it is left out.
    int call(Operation::Kind kind, std::vector<Operation>& record) {
        Count other;
        Count& waiting = kind == Operation::TAKE ? taking_ : kind == Operation::PUT ? putting_ : other;
        ++waiting;
        const detail::ScopeGuard stopWaiting([&] { --waiting; });
        const int item = kind <= Operation::PUT ? ++items_ : kind == Operation::REMOVE ? 1 + below(items_ + 1) : 0;
        Operation operation{kind, item, 0, stepsSoFar() + 1};
        operation.result = perform(operation, queue_);
        operation.ended = stepsSoFar();
        record.push_back(operation);
        return operation.result;
    }

    Queue& queue_;
    const int capacity_;
    Count items_;
    Count taking_;
    Count putting_;
    Count over_;
};

void checkAgainstModel(Queue&& queue, int capacity) {
    const auto history = Trial(queue, capacity).run();
    if (!isLinearizable(history, capacity))
        fail("no queue of capacity " + std::to_string(capacity) + " gives this history:" + describe(history));
}

std::unique_ptr<Queue> anyQueue(int capacity) {
    if (oneIn(2)) return std::make_unique<LinkedBlockingQueue<Item>>(capacity);
    if (oneIn(2)) return std::make_unique<LinkedBlockingDeque<Item>>(capacity);
    return std::make_unique<SynchronousQueue<Item>>(oneIn(2));
}

}  // namespace

SCENARIO(segment_queue) {
    const int capacity = oneOf({1, 2, 3, 5, INT_MAX});
    checkAgainstModel(LinkedBlockingQueue<Item>(capacity), capacity);
}

SCENARIO(fair_queue) {
    const int capacity = oneOf({1, 2, 4});
    checkAgainstModel(ArrayBlockingQueue<Item>(capacity, true), capacity);
}

SCENARIO(synchronous_queue) {
    SynchronousQueue<Item> queue(oneIn(2));
    std::map<int, int> balance;
    for (const Operation& operation : Trial(queue, 0).run()) {
        if (operation.result == 0) continue;
        require(operation.kind < Operation::REMOVE, "the queue holds nothing");
        operation.kind <= Operation::PUT ? ++balance[operation.item] : --balance[operation.result];
    }
    for (const auto& [item, surplus] : balance) require(surplus == 0, "each item that is accepted is taken once");
}

SCENARIO(synchronous_queue_destroyed_after_hand_off) {
    using Box = std::unique_ptr<Item>;
    static constexpr auto patience = [] { return oneIn(2) ? shortTime() : Duration::forever(); };
    Actors actors;
    const auto queue = std::make_unique<SynchronousQueue<Box>>(oneIn(2));
    const auto give = [&queue = *queue](int number) {
        Box box = std::make_unique<Item>(Item{number});
        // NOLINTNEXTLINE(bugprone-use-after-move): it is moved from only if it is accepted.
        while (!queue.offer(std::move(box), patience())) require(box != nullptr, "a refused item comes back");
    };
    const auto take = [&queue = *queue] {
        std::optional<Box> box;
        while (!box) box = queue.poll(patience());
        (*box)->data.touch();
        return (*box)->number;
    };
    // The queue is destroyed as soon as this thread has met all the others.
    const int others = 1 + below(3);
    const bool takes = oneIn(2);
    for (int other = 0; other < others; ++other) {
        actors.add([=] { takes ? give(1 << other) : static_cast<void>(take()); });
    }
    int taken = 0;
    for (int other = 0; other < others; ++other) {
        dawdle();
        takes ? static_cast<void>(taken += take()) : give(0);
    }
    require(!takes || taken == (1 << others) - 1, "each item is taken once");
}

SCENARIO(queue_destroyed_by_its_consumer) {
    Actors actors;
    const auto queue = anyQueue(1);
    const int producers = 1 + below(3);
    for (int number = 1; number <= producers; ++number)
        actors.add([&queue = *queue, number] { queue.put({number}); });
    for (int left = producers; left > 0;) {
        if (queue->poll(shortTime())) --left;
    }
}

SCENARIO(queue_destroyed_by_its_producer) {
    Actors actors;
    const auto queue = anyQueue(1);
    const bool hasRoomForOne = queue->remainingCapacity() == 1;
    actors.add([&queue = *queue] { queue.take(); });
    dawdle();
    queue->put({1});
    if (hasRoomForOne) queue->put({2});  // which returns once the consumer has had the first
}

SCENARIO(queue_destroyed_once_seen_empty) {
    Actors actors;
    const auto queue = std::make_unique<LinkedBlockingQueue<Item>>();
    actors.add([&queue = *queue] { queue.take(); });
    dawdle();
    queue->put({1});
    for (detail::Backoff backoff; !queue->isEmpty();) backoff.pause();
}

}  // namespace schedules

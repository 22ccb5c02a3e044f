#include "Memory.hpp"

#include <algorithm>

namespace schedules {
namespace {

bool acquires(Order order) {
    return order != Order::relaxed && order != Order::release;
}

bool releases(Order order) {
    return order != Order::relaxed && order != Order::acquire;
}

template <class Clock>
void merge(Clock& into, const Clock& from) {
    for (std::size_t thread = 0; thread < into.size(); ++thread)
        into[thread] = std::max(into[thread], from[thread]);
}

}  // namespace

void Memory::beginRun() {
    ++run_;
    clocks_ = {};
    histories_.clear();
    counts_.clear();
}

Memory::History& Memory::historyOf(Location& location, std::uint64_t latest) {
    if (location.run != run_) {
        location = {run_, static_cast<std::uint32_t>(histories_.size())};
        histories_.emplace_back().at(0).value = latest;
    }
    return histories_[location.index];
}

bool Memory::hasSeen(std::size_t thread, const Store& store) const {
    for (std::size_t other = 0; other < mostThreads; ++other) {
        if (store.seenAt[other] != 0 && store.seenAt[other] <= clocks_[thread][other]) return true;
    }
    return false;
}

void Memory::see(Store& store, std::size_t thread, Order order) {
    const std::uint32_t tick = ++clocks_[thread][thread];
    if (store.seenAt[thread] == 0) store.seenAt[thread] = tick;
    if (order == Order::seq_cst) store.inTotalOrder = true;
}

std::size_t Memory::choices(Location& location, std::uint64_t latest, std::size_t thread, Order order,
                            std::int64_t settledBy) {
    History& history = historyOf(location, latest);
    std::size_t count = 1;
    for (; count < std::min(history.count, history.stores.size()); ++count) {
        const Store& hiding = history.at(count - 1);
        if (hiding.madeAt < settledBy || (order == Order::seq_cst && hiding.inTotalOrder) ||
            hasSeen(thread, hiding))
            break;
    }
    return count;
}

std::uint64_t Memory::load(Location& location, std::size_t age, std::size_t thread, Order order) {
    Store& store = histories_[location.index].at(age);
    see(store, thread, order);
    if (acquires(order)) merge(clocks_[thread], store.released);
    return store.value;
}

void Memory::write(Location& location, Write kind, std::uint64_t before, std::uint64_t after, std::size_t thread,
                   Order order, std::int64_t now) {
    History& history = historyOf(location, before);
    Store store{after, now};
    if (kind == Write::UPDATE) {
        store.released = history.at(0).released;  // it continues the release sequence
        if (acquires(order)) merge(clocks_[thread], store.released);
    }
    see(store, thread, order);
    if (releases(order)) merge(store.released, clocks_[thread]);
    ++history.count;
    history.at(0) = store;
}

bool Memory::touch(Location& location, std::size_t thread) {
    const bool isFirst = location.run != run_;
    Store& last = historyOf(location, 0).at(0);
    const bool isOrdered = isFirst || hasSeen(thread, last);
    last = {};
    see(last, thread, Order::relaxed);
    return isOrdered;
}

void Memory::order(std::size_t from, std::size_t to) {
    merge(clocks_[to], clocks_[from]);
}

void Memory::releaseAt(const void* address, std::size_t thread) {
    merge(counts_[address], clocks_[thread]);
}

// The count has reached zero, so the next object at this address starts afresh.
void Memory::acquireAt(const void* address, std::size_t thread) {
    if (const auto count = counts_.extract(address)) merge(clocks_[thread], count.mapped());
}

}  // namespace schedules

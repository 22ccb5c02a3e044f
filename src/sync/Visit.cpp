#include "sync/Visit.hpp"

#include <utility>

namespace juc::detail {

JUC_THREAD_WORD Visited::Visit* Visited::Visit::innermostCounted = nullptr;

[[gnu::noinline]] void Visited::Visit::beginCounted(Visited& object) {
    Parker::current();  // for the next visit
    object.countedVisits_.fetch_add(1);
    object_ = &object;
    outer_ = std::exchange(innermostCounted, this);
}

[[gnu::noinline]] void Visited::Visit::endCounted() noexcept {
    innermostCounted = outer_;
    uncount();
}

void Visited::Visit::uncount() const noexcept {
    if (object_ != nullptr) std::exchange(object_, nullptr)->countedVisits_.fetch_sub(1);
}

bool Visited::hasVisitors() const noexcept {
    bool isVisited = countedVisits_.load() > 0;
    Parker::forEach([&](const Parker& parker) { isVisited |= parker.visited_.load() == this; });
    return isVisited;
}

void Visited::awaitVisitors() noexcept {
    for (const Visit* visit = Visit::innermostCounted; visit != nullptr; visit = visit->outer_) {
        if (visit->object_ == this) visit->uncount();
    }
    if (currentParker != nullptr && currentParker->visited_.load(std::memory_order_relaxed) == this)
        currentParker->visited_.store(nullptr, std::memory_order_release);
    Backoff backoff;
    Parker::forEach([&](const Parker& parker) {
        while (parker.visited_.load() == this) backoff.pause();
    });
    while (countedVisits_.load() > 0) backoff.pause();
}

}  // namespace juc::detail

#include <juc/detail/base/AdaptiveMutex.hpp>
#include <juc/detail/base/SpinPolicy.hpp>

namespace juc::detail {

// A thread that has slept cannot know whether others still do, so it locks with CONTENDED set.
[[gnu::noinline]] void AdaptiveMutex::lockContended() noexcept {
    const auto tryLock = [this](std::uint32_t bits) {
        std::uint32_t word = word_.load(std::memory_order_relaxed);
        return (word & LOCKED) == 0 && word_.compare_exchange_strong(word, word | bits);
    };
    for (std::uint32_t bits = LOCKED; !spinForLock([&] { return tryLock(bits); }); bits = LOCKED | CONTENDED) {
        const std::uint32_t word = word_.fetch_or(LOCKED | CONTENDED);
        if ((word & LOCKED) == 0) return;
        platform::sleepWhile(word_, word | CONTENDED, Deadline::never().instant());
        if (tryLock(LOCKED | CONTENDED)) return;
    }
}

// The mutex may be destroyed before wake(), which uses only its address.
[[gnu::noinline]] void AdaptiveMutex::unlockContended() noexcept {
    if ((word_.fetch_and(~(LOCKED | CONTENDED)) & CONTENDED) != 0) platform::wake(word_);
}

[[gnu::noinline]] void AdaptiveMutex::awaitUnused() noexcept {
    for (Backoff backoff; word_.load(std::memory_order_acquire) != 0;) backoff.pause();
}

}  // namespace juc::detail

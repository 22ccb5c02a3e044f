#include <juc/detail/base/SpinPolicy.hpp>
#include <juc/detail/future/FutureWord.hpp>

namespace juc::detail {
namespace {

// A futex has 32 bits, and contention on a future's word is rare, so all such waiters share this one.
constinit Atomic<std::uint32_t> contendedChangeCount{0};

}  // namespace

// The count is read before CONTENDED is set, so the write that clears that bit increments it afterwards.
[[gnu::noinline]] std::uint64_t FutureWord::awaitChange(std::uint64_t seen) noexcept {
    if (!spinForLock([&] { return word_.load() != seen; })) {
        const std::uint32_t count = contendedChangeCount.load();
        if (word_.compare_exchange_strong(seen, seen | CONTENDED))
            platform::sleepWhile(contendedChangeCount, count, Deadline::never().instant());
    }
    return word_.load();
}

[[gnu::noinline]] void FutureWord::wakeContenders() noexcept {
    contendedChangeCount.fetch_add(1);
    platform::wakeAll(contendedChangeCount);
}

}  // namespace juc::detail

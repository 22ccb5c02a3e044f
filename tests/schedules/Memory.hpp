#pragma once

#include "Seam.hpp"

#include <array>
#include <map>
#include <vector>

namespace schedules {

inline constexpr std::size_t mostThreads = 24;

/// The C++20 memory model, for one run: which of an atomic's recent values a thread may still see, and which plain
/// accesses are ordered. Each thread has a vector clock.
///
/// Writes take effect in the order that they run, so a load never sees a later store: that part of the model, which
/// is called load buffering, is not explored.
class Memory {
public:
    /// Forgets every object.
    void beginRun();

    /// How many of the latest values `thread` may choose from. A store is visible to all if it was made before
    /// `settledBy`.
    std::size_t choices(Location& location, std::uint64_t latest, std::size_t thread, Order order,
                        std::int64_t settledBy);
    /// Reads the value that is `age` stores old.
    std::uint64_t load(Location& location, std::size_t age, std::size_t thread, Order order);
    void write(Location& location, Write kind, std::uint64_t before, std::uint64_t after, std::size_t thread,
               Order order, std::int64_t now);

    /// A plain write. False if it races with the one before.
    bool touch(Location& location, std::size_t thread);

    static void destroy(Location& location) noexcept { location.run = destroyed; }
    static bool isDestroyed(const Location& location) noexcept { return location.run == destroyed; }

    /// All that `from` has done happens before all that `to` will do.
    void order(std::size_t from, std::size_t to);
    void releaseAt(const void* address, std::size_t thread);
    void acquireAt(const void* address, std::size_t thread);

private:
    using Clock = std::array<std::uint32_t, mostThreads>;

    struct Store {
        std::uint64_t value = 0;
        std::int64_t madeAt = 0;
        bool inTotalOrder = false;  // a sequentially consistent operation has written or read it
        Clock released{};           // what acquiring it makes known
        Clock seenAt{};             // when each thread first wrote or read it, or 0
    };

    /// The latest few stores, as a ring.
    struct History {
        std::array<Store, 4> stores;
        std::size_t count = 1;

        Store& at(std::size_t age) { return stores[(count - 1 - age) % stores.size()]; }
    };

    static constexpr std::uint32_t destroyed = 0xDEADDEAD;

    History& historyOf(Location& location, std::uint64_t latest);
    bool hasSeen(std::size_t thread, const Store& store) const;
    void see(Store& store, std::size_t thread, Order order);

    std::uint32_t run_ = 0;
    std::array<Clock, mostThreads> clocks_{};
    std::vector<History> histories_;
    std::map<const void*, Clock> counts_;
};

}  // namespace schedules

#pragma once

#include <juc/detail/base/ScopeGuard.hpp>
#include <juc/detail/sync/Parker.hpp>

#include <utility>

namespace juc::detail {

/// A thread whose pool lets another take its place while it blocks: a fork/join worker.
class JUC_API Replaceable {
public:
    /// The calling thread's, or null; also null while it is replaced already.
    static JUC_THREAD_WORD Replaceable* current;

    static void run(FunctionRef<void()> block) {
        Replaceable* thread = std::exchange(current, nullptr);
        const ScopeGuard restore([=] { current = thread; });
        thread != nullptr ? thread->whileReplaced(block) : block();
    }

    /// For the waits on a queue or a condition, of which Java's untimed ones do this too.
    template <class Sleep>
    static WaitResult ifUntimed(Deadline deadline, Sleep sleep) {
        if (current == nullptr || !deadline.isNever()) return sleep();
        WaitResult wake = WaitResult::READY;
        run([&] { wake = sleep(); });
        return wake;
    }

protected:
    ~Replaceable() = default;

private:
    virtual void whileReplaced(FunctionRef<void()> block) = 0;
};

}  // namespace juc::detail

#pragma once

#include <juc/detail/sync/Parker.hpp>

namespace juc::detail {

/// Spans a task that juc runs on the stack of another, its *host*, and keeps their interrupts apart.
///
/// The thread's interrupt flag belongs to the innermost task. An interrupt that is pending for the host, or that
/// arrives for it meanwhile, is stored here and raised by the destructor; the host's stop tokens do not wait for
/// that. An interrupt from cancelling the inner task ends with the scope. One that another thread sends with
/// Thread::interrupt() names no task: the inner task gets it, and the host too unless the inner task clears it.
class InlineTaskScope : public Linked {
public:
    /// Interrupting the host cancels a SUBTASK, as in invokeAll(). The host cannot do that while the subtask is
    /// running on its stack, so the host's interrupts reach both.
    enum class Relation : bool { INDEPENDENT, SUBTASK };

    explicit InlineTaskScope(Relation relation = Relation::INDEPENDENT);
    ~InlineTaskScope();

private:
    friend class Parker;

    Parker& parker_;
    const std::uint32_t hostDepth_;
    const Relation relation_;

    // Guarded by the parker's interruptLock_.
    bool isHostInterrupted_ = false;
    bool isThreadInterrupted_ = false;
};

}  // namespace juc::detail

#pragma once

namespace juc {

/// How a periodic job copes with trouble. The defaults are Java's behaviour.
struct PeriodicOptions {
    /// A run that throws is reported to the worker's uncaught-exception handler, and the job goes on.
    bool continueAfterException = false;

    /// A fixed-rate job that has fallen behind waits for its next slot, in place of running the missed ones in a
    /// burst.
    bool skipMissedRuns = false;
};

}  // namespace juc

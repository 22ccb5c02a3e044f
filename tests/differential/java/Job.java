import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;

/** A task that stays at a gate until the script releases it, and what the script holds of it. */
final class Job implements Runnable, Callable<Integer> {
    final int id;
    final int priority;
    volatile Runnable task;
    volatile Future<?> future;
    volatile boolean atGate;

    private final boolean stubborn;
    private final Thread script = Thread.currentThread();
    private final Semaphore gate = new Semaphore(0);
    private volatile int runs;
    private volatile int interrupts;
    private volatile boolean ranOnCaller;
    private volatile boolean fails;

    /** A stubborn job goes on waiting when it is interrupted. */
    Job(int id, int priority, boolean stubborn) {
        this.id = id;
        this.priority = priority;
        this.stubborn = stubborn;
    }

    @Override
    public Integer call() throws InterruptedException {
        ++runs;
        // On the script's own thread, nobody could open the gate.
        if (Thread.currentThread() == script) {
            ranOnCaller = true;
            return id;
        }
        awaitRelease();
        if (fails) throw new Trace.Boom(id);
        return id;
    }

    @Override
    public void run() {
        try {
            call();
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
    }

    void release(boolean fails) {
        this.fails = fails;
        gate.release();
    }

    String describe() {
        String seen = "runs:" + runs + (atGate ? ",atGate" : "") + (ranOnCaller ? ",onCaller" : "")
                + (interrupts > 0 ? ",interrupts:" + interrupts : "");
        if (future == null) return seen;
        if (!future.isDone()) return seen + ",pending";
        return seen + (future.isCancelled() ? ",cancelled:" : ",done:") + Trace.outcome(future::get);
    }

    private void awaitRelease() throws InterruptedException {
        boolean interrupted = false;
        atGate = true;
        while (atGate) {
            try {
                gate.acquire();
                atGate = false;
            } catch (InterruptedException interrupt) {
                ++interrupts;
                interrupted = true;
                atGate = stubborn;
                if (!stubborn) throw interrupt;
            }
        }
        // The pool has to keep this from the next task.
        if (interrupted) Thread.currentThread().interrupt();
    }
}

import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.BiConsumer;

/**
 * Where juc differs from Java on purpose, or decides what Java leaves to chance, done here on top of the JDK. Any
 * other difference fails the test.
 */
final class Differences {
    /** A task that will never run cancels its future. */
    static void neverRuns(Object task) {
        if (task instanceof Future<?> future) future.cancel(false);
    }

    /** So does one that is taken out of the queue, unless the script still has a Runnable for it. */
    static void dropped(Runnable task, Job job) {
        if (task != job.task) neverRuns(task);
    }

    /**
     * The built-in policies cancel what they discard. With nothing to discard, DiscardOldestPolicy discards the new
     * task, where Java's overflows the stack.
     */
    static RejectedExecutionHandler cancellingDiscards(RejectedExecutionHandler policy) {
        if (policy instanceof ThreadPoolExecutor.AbortPolicy) return policy;
        return (task, pool) -> {
            if (pool.isShutdown() || policy instanceof ThreadPoolExecutor.DiscardPolicy) {
                neverRuns(task);
            } else if (policy instanceof ThreadPoolExecutor.DiscardOldestPolicy) {
                Runnable oldest = pool.getQueue().peek();
                neverRuns(oldest != null ? oldest : task);
                if (oldest == null) return;
            }
            policy.rejectedExecution(task, pool);
        };
    }

    /** removeOnCancel is on by default. */
    static void applyDefaults(ScheduledThreadPoolExecutor pool) {
        pool.setRemoveOnCancelPolicy(true);
    }

    /** No failure is silent: a periodic task's is reported, and so is that of a task whose future nobody has. */
    static void afterScheduledRun(RunnableScheduledFuture<?> task, Job job) {
        if (!task.isDone() || task.isCancelled() || !(task.isPeriodic() || job.task == job)) return;
        try {
            task.get();
        } catch (ExecutionException failure) {
            report(failure.getCause());
        } catch (InterruptedException impossible) {
            throw new AssertionError("a future that is done does not wait", impossible);
        }
    }

    /** C++ has no suppressed exceptions, so what whenComplete's action throws after a failure is reported. */
    static <T> BiConsumer<T, Throwable> reportingSuppressed(BiConsumer<T, Throwable> action) {
        return (value, failure) -> {
            try {
                action.accept(value, failure);
            } catch (Exception thrown) {
                if (failure != null) report(thrown);
                throw thrown;
            }
        };
    }

    /**
     * Once a pool is shut down and its queue is empty, its idle workers leave. In Java that is left to chance: the
     * word is passed on to whichever worker a hash set gives first, and stops there if that one is busy.
     */
    static void dismissIdleWorkers(ThreadPoolExecutor pool) {
        if (pool.isShutdown() && pool.getQueue().isEmpty()) pool.shutdown();
    }

    /**
     * An Async "either" stage takes the source that was done first. Java looks again when the executor gets to the
     * stage, so there it depends on the executor's speed.
     */
    static <T> CompletableFuture<T> earlierOf(CompletableFuture<T> first, CompletableFuture<T> second) {
        var earlier = new CompletableFuture<T>();
        for (var source : List.of(first, second)) {
            source.handle((value, error) ->
                    error == null ? earlier.complete(value) : earlier.completeExceptionally(error));
        }
        return earlier;
    }

    /** A priority queue keeps arrival order among equals. */
    static Comparator<Job> stable(Comparator<Job> order) {
        return order.thenComparingInt(job -> job.id);
    }

    private static void report(Throwable error) {
        Thread.getDefaultUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), error);
    }
}

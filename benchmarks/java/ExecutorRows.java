import static java.util.concurrent.TimeUnit.*;

import java.util.*;
import java.util.concurrent.*;

/** The JDK's side of JucExecutors.cpp. "same" stands for the class that juc mirrors. */
class ExecutorRows extends Harness {
    static void register() {
        ROWS.put("execute_1x2/same", () -> execute(Executors.newFixedThreadPool(WORKERS), 1, 1_000_000));
        ROWS.put("execute_4x4/same", () -> execute(Executors.newFixedThreadPool(Math.max(WORKERS, 4)), 4, 1_000_000));
        ROWS.put("submit_get/same", () -> submitGet(Executors.newFixedThreadPool(WORKERS)));
        ROWS.put("round_trip/same", () -> roundTrip(Executors.newFixedThreadPool(WORKERS)));
        ROWS.put("schedule_cancel/same", () -> scheduleCancel(timers(), 100_000));
        ROWS.put("timer_fire/same", () -> timerFire(timers(), 300_000));
        ROWS.put("lateness/same", () -> lateness(timers()));
        ROWS.put("execute_stealing/same", () -> execute(Executors.newWorkStealingPool(WORKERS), 1, 1_000_000));
        ROWS.put("policy_abort/same", ExecutorRows::policyAbort);
        ROWS.put("result_thrown/same", ExecutorRows::resultThrown);
    }

    static ScheduledExecutorService timers() {
        ScheduledThreadPoolExecutor timers = new ScheduledThreadPoolExecutor(WORKERS);
        timers.setRemoveOnCancelPolicy(true);
        return timers;
    }

    static Batch execute(Executor pool, int producers, int tasks) {
        return () -> {
            onThreads(producers, index -> {
                for (long i = 1; i <= tasks / producers; i++) {
                    long task = i;
                    pool.execute(() -> Tally.add(task));
                }
            });
            Tally.awaitSeries(tasks / producers, producers);
            return tasks;
        };
    }

    static Batch policyAbort() {
        ExecutorService pool = new ThreadPoolExecutor(1, 1, 0, SECONDS, new SynchronousQueue<>());
        pool.execute(new Semaphore(0)::acquireUninterruptibly);
        return () -> {
            try {
                pool.submit(() -> 1);
            } catch (RejectedExecutionException e) {
                return 1;
            }
            throw new AssertionError("wrong result: the task is rejected");
        };
    }

    static Batch resultThrown() {
        ExecutorService pool = Executors.newFixedThreadPool(WORKERS);
        Callable<Integer> task = () -> {
            throw new IllegalStateException("failed");
        };
        List<Future<Integer>> futures = new ArrayList<>();
        return () -> {
            futures.clear();
            for (int i = 0; i < 1000; i++) futures.add(pool.submit(task));
            int failureCount = 0;
            for (Future<Integer> future : futures) {
                try {
                    future.get();
                } catch (ExecutionException e) {
                    failureCount++;
                }
            }
            check(failureCount == futures.size(), "each future has its task's exception");
            return failureCount;
        };
    }

    static Batch submitGet(ExecutorService pool) {
        List<Future<Integer>> futures = new ArrayList<>();
        return () -> {
            for (int i = 0; i < 1000; i++) {
                int task = i;
                futures.add(pool.submit(() -> task));
            }
            int expected = 0;
            for (Future<Integer> future : futures) check(future.get() == expected++, "each future has its task's result");
            futures.clear();
            return expected;
        };
    }

    static Batch roundTrip(ExecutorService pool) {
        return () -> {
            for (int i = 0; i < 100; i++) {
                int task = i;
                check(pool.submit(() -> task).get() == task, "the future has its task's result");
            }
            return 100;
        };
    }

    static Batch scheduleCancel(ScheduledExecutorService timers, int live) throws Exception {
        Future<?>[] futures = new Future<?>[live];
        Random random = new Random();
        Body arm = slot -> futures[slot] = timers.schedule(() -> Tally.add(slot + 1), 3_600_000 + random.below(3_600_000), MILLISECONDS);
        for (int slot = 0; slot < live; slot++) arm.run(slot);
        return () -> {
            for (int i = 0; i < 10_000; i++) {
                int slot = random.below(live);
                check(futures[slot].cancel(false), "a pending timer can be cancelled");
                arm.run(slot);
            }
            Tally.awaitSeries(0, 1);
            return 10_000;
        };
    }

    static Batch timerFire(ScheduledExecutorService timers, int count) {
        Random random = new Random();
        return () -> {
            for (long i = 1; i <= count; i++) {
                long task = i;
                timers.schedule(() -> Tally.add(task), random.below(2_000_000), NANOSECONDS);
            }
            Tally.awaitSeries(count, 1);
            return count;
        };
    }

    /** A thousand runs a second would take too long to reach the optimising compiler, so faster ones come first. */
    static Batch lateness(ScheduledExecutorService timers) throws Exception {
        sortedLateness(timers, 30_000, 5);
        return () -> {
            long[] late = sortedLateness(timers, 500, 1000);
            check(late[0] >= 0, "no run is early");
            COUNTERS.put("p50", late[late.length / 2]);
            COUNTERS.put("p99", late[late.length * 99 / 100]);
            return late.length;
        };
    }

    static long[] sortedLateness(ScheduledExecutorService timers, int runs, long periodMicros) throws Exception {
        long[] late = new long[runs];
        CountDownLatch finished = new CountDownLatch(runs);
        CompletableFuture<ScheduledFuture<?>> job = new CompletableFuture<>();
        job.complete(timers.scheduleAtFixedRate(() -> {
            if (finished.getCount() == 0) return;
            late[(int) finished.getCount() - 1] = -job.join().getDelay(NANOSECONDS);
            finished.countDown();
        }, 10_000, periodMicros, MICROSECONDS));
        finished.await();
        job.join().cancel(false);
        Arrays.sort(late);
        return late;
    }
}

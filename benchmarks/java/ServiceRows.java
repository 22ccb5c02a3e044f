import static java.util.concurrent.TimeUnit.*;

import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;

/** The JDK's side of Service.hpp. CPU time is that of the Java threads, so the collector's and the compiler's is left out. */
class ServiceRows extends Harness {
    interface Request {
        void send(int index, long startTime) throws Exception;
    }

    static final long SAMPLE_TIME = 300_000_000L;
    static final long REQUEST_TASK_TIME = 10_000;
    static final int FAN_OUT_WIDTH = 8;
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static final Random RANDOM = new Random();

    static void register() {
        ROWS.put("open_2k/same", () -> openLoop(newFixedPool(), 2000, 5, 1));
        ROWS.put("open_10k/same", () -> openLoop(newFixedPool(), 10_000, 5, 1));
        ROWS.put("open_30k/same", () -> openLoop(newFixedPool(), 30_000, 5, 1));
        ROWS.put("open_100k/same", () -> openLoop(newFixedPool(), 100_000, 5, 1));
        ROWS.put("tasks_1us/same", () -> openLoop(newFixedPool(), 30_000, 1, 1));
        ROWS.put("tasks_50us/same", () -> openLoop(newFixedPool(), 5000, 50, 1));
        ROWS.put("tasks_500us/same", () -> openLoop(newFixedPool(), 1000, 500, 1));
        ROWS.put("bursts/same", () -> openLoop(newFixedPool(), 30_000, 5, 100));
        ROWS.put("cached_pool/same", () -> openLoop(Executors.newCachedThreadPool(), 30_000, 5, 1));
        ROWS.put("supply_async/same", () -> openLoop(ServiceRows::supplyAsync, 30_000, 5, 1));
        ROWS.put("closed_16/same", () -> closedLoop(0));
        ROWS.put("closed_16_hogs/same", () -> closedLoop(2));
        ROWS.put("fan_out/same", ServiceRows::fanOut);
        ROWS.put("timeouts/same", ServiceRows::timeouts);
    }

    static ExecutorService newFixedPool() {
        return Executors.newFixedThreadPool(getWorkerCount(4));
    }

    static void supplyAsync(Runnable task) {
        CompletableFuture.supplyAsync(() -> {
            task.run();
            return 0;
        });
    }

    static long readOtherThreadsCpuTime() {
        long sum = 0;
        for (long id : THREADS.getAllThreadIds()) sum += Math.max(THREADS.getThreadCpuTime(id), 0);
        return sum - THREADS.getCurrentThreadCpuTime();
    }

    static void burnCpu(long nanos) {
        for (long previous = System.nanoTime(); nanos > 0; ) {
            long now = System.nanoTime();
            if (now - previous <= 1000) nanos -= now - previous;
            previous = now;
        }
    }

    static long report(long overhead, long[] latencies) {
        Arrays.sort(latencies);
        COUNTERS.put("cpu", overhead / latencies.length);
        COUNTERS.put("p50", latencies[latencies.length / 2]);
        COUNTERS.put("p99", latencies[latencies.length * 99 / 100]);
        return latencies.length;
    }

    static long generateArrivals(int count, int burstSize, Request request) throws Exception {
        double meanGap = (double) SAMPLE_TIME * burstSize / count;
        long timeInCalls = 0;
        long arrival = System.nanoTime();
        for (int index = 0; index < count; index++) {
            if (index % burstSize == 0) arrival -= Math.round(meanGap * Math.log((1.0 + RANDOM.below(1 << 30)) / (1 << 30)));
            long start = System.nanoTime();
            while (start < arrival) start = System.nanoTime();
            request.send(index, start);
            timeInCalls += System.nanoTime() - start;
        }
        return timeInCalls;
    }

    static int countRequests(int perSecond) {
        return (int) (perSecond * SAMPLE_TIME / 1_000_000_000L);
    }

    /** A low rate would take too long to reach the optimising compiler, so a high one comes first. */
    static Batch openLoop(Executor pool, int rate, int taskMicros, int burstSize) throws Exception {
        for (int round = 0; round < 2; round++) sampleOpenLoop(pool, countRequests(Math.max(rate, 30_000)), 1000, 1);
        return () -> sampleOpenLoop(pool, countRequests(rate), taskMicros * 1000L, burstSize);
    }

    static long sampleOpenLoop(Executor pool, int count, long taskTime, int burstSize) throws Exception {
        long[] latencies = new long[count];
        long cpuBefore = readOtherThreadsCpuTime();
        long timeInCalls = generateArrivals(count, burstSize, (index, start) -> pool.execute(() -> {
            latencies[index] = System.nanoTime() - start;
            burnCpu(taskTime);
            Tally.add(index + 1);
        }));
        Tally.awaitSeries(count, 1);
        return report(readOtherThreadsCpuTime() - cpuBefore + timeInCalls - count * taskTime, latencies);
    }

    static int runRequestTask() {
        burnCpu(REQUEST_TASK_TIME);
        return 1;
    }

    static Batch runClients(int clientCount, int taskCount, int hogCount, Body request) {
        long[][] latenciesByClient = new long[clientCount][(int) (SAMPLE_TIME / REQUEST_TASK_TIME) + 1];
        int[] requestCounts = new int[clientCount];
        return () -> {
            AtomicLong clientCpuTime = new AtomicLong();
            long cpuBefore = readOtherThreadsCpuTime();
            long start = System.nanoTime();
            onThreads(clientCount + hogCount, index -> {
                long ownCpuBefore = THREADS.getCurrentThreadCpuTime();
                int requestCount = 0;
                for (long now = System.nanoTime(); now < start + SAMPLE_TIME; ) {
                    long before = now;
                    if (index < clientCount) request.run(index);
                    now = System.nanoTime();
                    if (index < clientCount) latenciesByClient[index][requestCount++] = now - before;
                }
                if (index >= clientCount) return;
                requestCounts[index] = requestCount;
                clientCpuTime.addAndGet(THREADS.getCurrentThreadCpuTime() - ownCpuBefore);
            });
            long elapsed = System.nanoTime() - start;
            long cpuTime = readOtherThreadsCpuTime() - cpuBefore + clientCpuTime.get();
            long[] all = new long[Arrays.stream(requestCounts).sum()];
            for (int client = 0, offset = 0; client < clientCount; offset += requestCounts[client++]) {
                System.arraycopy(latenciesByClient[client], 0, all, offset, requestCounts[client]);
            }
            COUNTERS.put("time", elapsed / all.length);
            return report(cpuTime - all.length * taskCount * REQUEST_TASK_TIME, all);
        };
    }

    static Batch closedLoop(int hogCount) {
        ExecutorService pool = newFixedPool();
        return runClients(16, 1, hogCount,
                client -> check(pool.submit(ServiceRows::runRequestTask).get() == 1, "the future has its task's result"));
    }

    static Batch fanOut() {
        ExecutorService pool = newFixedPool();
        List<Callable<Integer>> tasks = Collections.nCopies(FAN_OUT_WIDTH, ServiceRows::runRequestTask);
        return runClients(4, FAN_OUT_WIDTH, 0, client -> {
            int sum = 0;
            for (Future<Integer> future : pool.invokeAll(tasks)) sum += future.get();
            check(sum == FAN_OUT_WIDTH, "each task gives its result");
        });
    }

    static Batch timeouts() {
        ScheduledExecutorService timers = ExecutorRows.timers();
        Future<?>[] pending = new Future<?>[100];
        return () -> {
            long[] latencies = new long[countRequests(30_000)];
            Arrays.setAll(pending, slot -> timers.schedule(() -> { }, 1, HOURS));
            long cpuBefore = readOtherThreadsCpuTime();
            long timeInCalls = generateArrivals(latencies.length, 1, (index, start) -> {
                int slot = index % pending.length;
                if (slot == 0) {
                    timers.schedule(() -> Tally.add(index / pending.length + 1), 100, MILLISECONDS);
                } else {
                    pending[slot].cancel(false);
                    pending[slot] = timers.schedule(() -> { }, 100, MILLISECONDS);
                }
                latencies[index] = System.nanoTime() - start;
            });
            for (Future<?> timeout : pending) timeout.cancel(false);
            Tally.awaitSeries(latencies.length / pending.length, 1);
            return report(readOtherThreadsCpuTime() - cpuBefore + timeInCalls, latencies);
        };
    }
}

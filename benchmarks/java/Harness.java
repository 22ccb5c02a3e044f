import java.io.*;
import java.lang.management.ManagementFactory;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs one workload on the JDK, as Main.cpp does for C++: it answers each line that it reads with one sample. The first
 * answer only says that it is warm. With no argument it lists the workloads.
 */
public class Harness {
    /** Does a batch of work, and returns how many operations that was. */
    interface Batch {
        long run() throws Exception;
    }

    interface Body {
        void run(int index) throws Exception;
    }

    static final int WORKERS = getWorkerCount(2);
    static final long LEAST_WARM_UP_NANOS = 1_000_000_000L;
    static final long MOST_WARM_UP_NANOS = 3_000_000_000L;
    static final long REPEAT_NANOS = 100_000_000L;

    /** By "workload/class": the set-up, which gives the batch. */
    static final Map<String, Callable<Batch>> ROWS = new TreeMap<>();

    /** What a workload measures besides its time. A counter replaces a value of the same name. */
    static final Map<String, Long> COUNTERS = new TreeMap<>();

    public static void main(String[] args) throws Exception {
        ExecutorRows.register();
        ServiceRows.register();
        BlockingRows.register();
        ForkJoinRows.register();
        if (args.length == 0) {
            ROWS.keySet().forEach(System.out::println);
            return;
        }
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Batch batch = ROWS.get(args[0]).call();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        if (requests.readLine() == null) System.exit(0);
        warmUp(batch);
        System.out.println("warm=1");
        while (requests.readLine() != null) System.out.println(sample(batch));
        System.exit(0);
    }

    static int getWorkerCount(int defaultCount) {
        return Integer.parseInt(System.getenv().getOrDefault("BENCH_WORKERS", String.valueOf(defaultCount)));
    }

    /** Goes on past the least time while the compiler is at work. */
    static void warmUp(Batch batch) throws Exception {
        var compiler = ManagementFactory.getCompilationMXBean();
        long elapsed = 0;
        while (elapsed < LEAST_WARM_UP_NANOS / 2) elapsed += timeOf(batch);
        for (boolean compiled = false; elapsed < (compiled ? LEAST_WARM_UP_NANOS : MOST_WARM_UP_NANOS); ) {
            long compilingMillis = compiler.getTotalCompilationTime();
            elapsed += timeOf(batch);
            compiled = compiler.getTotalCompilationTime() - compilingMillis <= 2;
        }
    }

    static long timeOf(Batch batch) throws Exception {
        long start = System.nanoTime();
        sample(batch);
        return System.nanoTime() - start;
    }

    /** The caller reads the CPU time, which the JVM gives only in steps of 10 ms. */
    static String sample(Batch batch) throws Exception {
        long start = System.nanoTime();
        double operations = runFor(batch, REPEAT_NANOS);
        double time = (System.nanoTime() - start) / operations;
        StringBuilder line = new StringBuilder("time=").append(time).append(" operations=").append(operations);
        COUNTERS.forEach((name, value) -> line.append(' ').append(name).append('=').append(value));
        return line.toString();
    }

    static long runFor(Batch batch, long nanos) throws Exception {
        long operations = 0;
        for (long end = System.nanoTime() + nanos; System.nanoTime() < end; ) operations += batch.run();
        return operations;
    }

    static void check(boolean holds, String what) {
        if (!holds) throw new AssertionError("wrong result: " + what);
    }

    static void onThreads(int count, Body body) throws Exception {
        List<Thread> others = new ArrayList<>();
        for (int i = 1; i < count; i++) {
            int index = i;
            others.add(new Thread(() -> {
                try {
                    body.run(index);
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
            }));
        }
        others.forEach(Thread::start);
        body.run(0);
        for (Thread other : others) other.join();
    }

    static class Tally {
        static final int SLOTS = 1024;
        static final int STRIDE = 16;
        static final AtomicLongArray SUMS = new AtomicLongArray(SLOTS * STRIDE);
        static long expected;

        @SuppressWarnings("deprecation")  // threadId() is not in JDK 17
        static void add(long amount) {
            int slot = (int) (Thread.currentThread().getId() & (SLOTS - 1)) * STRIDE;
            SUMS.setRelease(slot, SUMS.getPlain(slot) + amount);
        }

        static void awaitSeries(long count, long times) {
            expected += times * count * (count + 1) / 2;
            for (long giveUp = System.nanoTime() + 120_000_000_000L; total() < expected && System.nanoTime() < giveUp; ) {
                LockSupport.parkNanos(50_000);
            }
            check(total() == expected, "every task runs once");
        }

        static long total() {
            long sum = 0;
            for (int slot = 0; slot < SLOTS; slot++) sum += SUMS.get(slot * STRIDE);
            return sum;
        }
    }

    static class Random {
        long state = 1;

        int below(long bound) {
            state = state * 6364136223846793005L + 1442695040888963407L;
            return (int) ((state >>> 33) * bound >>> 31);
        }
    }
}

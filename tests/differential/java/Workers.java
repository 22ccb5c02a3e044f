import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A thread factory that can tell when its threads have nothing left to do. Workers.hpp says how. */
final class Workers implements ThreadFactory {
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(30);

    private static final class Worker extends Thread {
        final Semaphore go = new Semaphore(0);
        volatile RandomAccessFile status;

        Worker(Runnable body) {
            super(body);
            setDaemon(true);
        }

        @Override
        public void run() {
            try (var file = new RandomAccessFile("/proc/thread-self/status", "r")) {
                status = file;
                go.acquireUninterruptibly();
                super.run();
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }
    }

    private final List<Worker> workers = new CopyOnWriteArrayList<>();
    private final byte[] buffer = new byte[16384];
    private int letGo;

    @Override
    public Thread newThread(Runnable body) {
        var worker = new Worker(body);
        workers.add(worker);
        return worker;
    }

    /** Waits until every thread has ended or sleeps, and lets the new ones go one at a time. */
    void settle() {
        awaitSleep();
        while (letGo < workers.size()) {
            workers.get(letGo++).go.release();
            awaitSleep();
        }
    }

    private void awaitSleep() {
        for (long start = System.nanoTime(); System.nanoTime() - start < PATIENCE; LockSupport.parkNanos(20_000)) {
            String first = survey();
            if (first != null && first.equals(survey())) return;
        }
        throw new AssertionError("the pool does not settle");
    }

    /** Null if some thread is awake. */
    private String survey() {
        var seen = new StringBuilder();
        for (Worker worker : workers) {
            Thread.State state = worker.getState();
            seen.append(';');
            if (state == Thread.State.NEW || state == Thread.State.TERMINATED) continue;
            boolean waits = state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
            String switches = waits && worker.status != null ? switchesIfAsleep(worker.status) : null;
            if (switches == null) return null;
            seen.append(switches);
        }
        return seen.toString();
    }

    private String switchesIfAsleep(RandomAccessFile file) {
        try {
            file.seek(0);
            var status = new String(buffer, 0, file.read(buffer), StandardCharsets.ISO_8859_1);
            return status.contains("State:\tS") ? status.substring(status.indexOf("voluntary_ctxt")) : null;
        } catch (IOException endedMeanwhile) {
            return null;
        }
    }
}

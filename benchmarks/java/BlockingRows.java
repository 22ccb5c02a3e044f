import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** The JDK's side of JucBlocking.cpp. */
class BlockingRows extends Harness {
    static long shared;

    static void register() {
        ROWS.put("queue_linked/same", () -> handOver(new LinkedBlockingQueue<>(), 1_000_000));
        ROWS.put("queue_array/same", () -> handOver(new ArrayBlockingQueue<>(1024), 1_000_000));
        ROWS.put("queue_sync/same", () -> handOver(new SynchronousQueue<>(), 20_000));
        ROWS.put("lock_x1/same", () -> exclusive(1));
        ROWS.put("lock_x4/same", () -> exclusive(4));
        ROWS.put("semaphore_x4/same", () -> semaphore(4));
    }

    /** The items are boxed beforehand, so that only the queue is timed. */
    static Batch handOver(BlockingQueue<Long> queue, int count) {
        Long[] items = new Long[count];
        Arrays.setAll(items, index -> (long) index);
        return () -> {
            onThreads(2, role -> {
                for (Long item : items) {
                    if (role == 0) queue.put(item);
                    else check(queue.take() == item, "items arrive in order");
                }
            });
            return count;
        };
    }

    static Batch countTogether(int threadCount, Body increment) {
        int stepCount = 400_000;
        return () -> {
            shared = 0;
            onThreads(threadCount, index -> {
                for (int step = stepCount / threadCount; step > 0; step--) increment.run(step);
            });
            check(shared == stepCount, "no update is lost");
            return stepCount;
        };
    }

    static Batch exclusive(int threadCount) {
        Lock lock = new ReentrantLock();
        return countTogether(threadCount, step -> {
            lock.lock();
            shared++;
            lock.unlock();
        });
    }

    static Batch semaphore(int threadCount) {
        Semaphore permit = new Semaphore(1);
        return countTogether(threadCount, step -> {
            permit.acquire();
            shared++;
            permit.release();
        });
    }
}

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.*;
import java.util.concurrent.*;

/** Runs the scripts of pool_scripts.py. */
final class Pools implements Interpreter {
    private static final long LONG_KEEP_ALIVE_HOURS = 1000;

    private final boolean isHeap;
    private final List<Job> jobs = new ArrayList<>();
    private final Map<Runnable, Job> wrappers = new ConcurrentHashMap<>();
    private final Workers workers = new Workers();
    private final ThreadPoolExecutor pool;
    private final ScheduledThreadPoolExecutor timers;  // the same pool, if it is a scheduled one

    Pools(Step header) {
        isHeap = header.word(1).equals("priority") || header.word(1).equals("delayed");
        timers = header.word(1).equals("delayed") ? newScheduledPool(header) : null;
        pool = timers != null ? timers : newPool(header);
    }

    @Override
    public Object perform(Step step) {
        switch (step.verb()) {
            case "release", "fail", "cancel", "remove" -> { return actOnJob(step); }
            case "prestart" -> { return pool.prestartCoreThread(); }
            case "prestartAll" -> { return pool.prestartAllCoreThreads(); }
            case "shutdownNow" -> { return idsOf(shutdownNow(), timers != null); }
            case "add" -> add(step);
            case "set" -> set(step);
            case "purge" -> pool.purge();
            case "shutdown" -> pool.shutdown();
            case "expire" -> expireIdleWorkers();
            case "end" -> end();
            default -> throw new AssertionError("unknown step " + step);
        }
        return "ok";
    }

    @Override
    public String observe() {
        workers.settle();
        Differences.dismissIdleWorkers(pool);
        workers.settle();
        var seen = new StringBuilder(figures()).append(Trace.field("queue", queuedIds()));
        seen.append(Trace.field("room", pool.getQueue().remainingCapacity()));
        if (!pool.getQueue().isEmpty()) seen.append(Trace.field("head", jobOf(pool.getQueue().peek()).id));
        for (Job job : jobs) seen.append(Trace.field("job" + job.id, job.describe()));
        return seen.toString();
    }

    private ThreadPoolExecutor newPool(Step header) {
        return new ThreadPoolExecutor(header.number(3), header.number(4), LONG_KEEP_ALIVE_HOURS, HOURS,
                newQueue(header.word(1), header.number(2)), workers, newPolicy(header.word(5))) {
            @Override
            protected <T> RunnableFuture<T> newTaskFor(Callable<T> job) {
                return wrapping(job, super.newTaskFor(job));
            }
        };
    }

    private ScheduledThreadPoolExecutor newScheduledPool(Step header) {
        var made = new ScheduledThreadPoolExecutor(header.number(3), workers, newPolicy(header.word(5))) {
            @Override
            protected <T> RunnableScheduledFuture<T> decorateTask(Runnable job, RunnableScheduledFuture<T> task) {
                return wrapping(job, task);
            }

            @Override
            protected <T> RunnableScheduledFuture<T> decorateTask(Callable<T> job, RunnableScheduledFuture<T> task) {
                return wrapping(job, task);
            }

            @Override
            protected void afterExecute(Runnable task, Throwable thrown) {
                Differences.afterScheduledRun((RunnableScheduledFuture<?>) task, jobOf(task));
            }
        };
        made.setKeepAliveTime(LONG_KEEP_ALIVE_HOURS, HOURS);
        Differences.applyDefaults(made);
        return made;
    }

    private BlockingQueue<Runnable> newQueue(String kind, int capacity) {
        return switch (kind) {
            case "linked" -> new LinkedBlockingQueue<>(capacity);
            case "unbounded" -> new LinkedBlockingQueue<>();
            case "deque" -> new LinkedBlockingDeque<>(capacity);
            case "array", "fairArray" -> new ArrayBlockingQueue<>(capacity, kind.equals("fairArray"));
            case "synchronous", "fairSynchronous" -> new SynchronousQueue<>(kind.equals("fairSynchronous"));
            case "priority" -> new PriorityBlockingQueue<>(capacity,
                    Comparator.comparing(this::jobOf, Differences.stable(Comparator.comparing(job -> job.priority))));
            default -> throw new AssertionError("unknown queue " + kind);
        };
    }

    private static RejectedExecutionHandler newPolicy(String name) {
        return Differences.cancellingDiscards(switch (name) {
            case "abort" -> new ThreadPoolExecutor.AbortPolicy();
            case "callerRuns" -> new ThreadPoolExecutor.CallerRunsPolicy();
            case "discard" -> new ThreadPoolExecutor.DiscardPolicy();
            case "discardOldest" -> new ThreadPoolExecutor.DiscardOldestPolicy();
            default -> throw new AssertionError("unknown policy " + name);
        });
    }

    private <T extends Runnable> T wrapping(Object job, T wrapper) {
        wrappers.put(wrapper, (Job) job);
        return wrapper;
    }

    private Job jobOf(Runnable task) {
        return task instanceof Job job ? job : wrappers.get(task);
    }

    private void add(Step step) {
        var job = new Job(jobs.size(), step.number(2), step.word(3).equals("stubborn"));
        jobs.add(job);
        Callable<Integer> computation = job;
        switch (step.word(1)) {
            case "execute" -> {
                job.task = job;
                pool.execute(job);
            }
            case "futureTask" -> {
                var task = wrapping(job, new FutureTask<>(computation));
                job.task = task;
                job.future = task;
                pool.execute(task);
            }
            case "submit" -> job.future = pool.submit(computation);
            case "schedule" -> job.future = timers.schedule(computation, nanoseconds(step, 4), NANOSECONDS);
            case "fixedRate" -> job.future =
                    timers.scheduleAtFixedRate(job, nanoseconds(step, 4), nanoseconds(step, 5), NANOSECONDS);
            case "fixedDelay" -> job.future =
                    timers.scheduleWithFixedDelay(job, nanoseconds(step, 4), nanoseconds(step, 5), NANOSECONDS);
            default -> throw new AssertionError("unknown step " + step);
        }
    }

    private static long nanoseconds(Step step, int index) {
        return Long.parseLong(step.word(index));
    }

    private String actOnJob(Step step) {
        List<Integer> ids = candidates(step.word(1));
        if (ids.isEmpty()) return "nobody";
        Job job = jobs.get(step.choose(ids));
        String name = "job" + job.id;
        if (step.verb().equals("release") || step.verb().equals("fail")) {
            job.release(step.verb().equals("fail"));
        } else if (step.verb().equals("remove") && job.task != null) {
            return name + ":" + remove(job.task);
        } else if (job.future != null) {
            return name + ":"
                    + (step.verb().equals("remove") ? remove((Runnable) job.future) : job.future.cancel(step.flag(2)));
        }
        return name;
    }

    private List<Integer> candidates(String group) {
        if (group.equals("queued")) return queuedIds();
        return jobs.stream().filter(job -> group.equals("any") || job.atGate).map(job -> job.id).toList();
    }

    private boolean remove(Runnable task) {
        boolean removed = pool.remove(task);
        if (removed) Differences.dropped(task, jobOf(task));
        return removed;
    }

    private List<Runnable> shutdownNow() {
        List<Runnable> unstarted = pool.shutdownNow();
        for (Runnable task : unstarted) Differences.dropped(task, jobOf(task));
        return unstarted;
    }

    private void set(Step step) {
        switch (step.word(1)) {
            case "core" -> pool.setCorePoolSize(step.number(2));
            case "maximum" -> pool.setMaximumPoolSize(step.number(2));
            case "policy" -> pool.setRejectedExecutionHandler(newPolicy(step.word(2)));
            case "coreTimeOut" -> pool.allowCoreThreadTimeOut(step.flag(2));
            case "removeOnCancel" -> timers.setRemoveOnCancelPolicy(step.flag(2));
            case "keepDelayed" -> timers.setExecuteExistingDelayedTasksAfterShutdownPolicy(step.flag(2));
            case "keepPeriodic" -> timers.setContinueExistingPeriodicTasksAfterShutdownPolicy(step.flag(2));
            default -> throw new AssertionError("unknown step " + step);
        }
    }

    private void expireIdleWorkers() {
        pool.setKeepAliveTime(1, NANOSECONDS);
        workers.settle();
        pool.setKeepAliveTime(LONG_KEEP_ALIVE_HOURS, HOURS);
    }

    private void end() {
        shutdownNow();
        workers.settle();
        for (Job job : jobs) job.release(false);
    }

    private String figures() {
        return Trace.field("core", pool.getCorePoolSize()) + Trace.field("maximum", pool.getMaximumPoolSize())
                + Trace.field("size", pool.getPoolSize()) + Trace.field("largest", pool.getLargestPoolSize())
                + Trace.field("active", pool.getActiveCount()) + Trace.field("tasks", pool.getTaskCount())
                + Trace.field("completed", pool.getCompletedTaskCount()) + Trace.field("shutdown", pool.isShutdown())
                + Trace.field("terminating", pool.isTerminating()) + Trace.field("terminated", pool.isTerminated());
    }

    private List<Integer> queuedIds() {
        return idsOf(new ArrayList<>(pool.getQueue()), isHeap);
    }

    private List<Integer> idsOf(List<Runnable> tasks, boolean inNoOrder) {
        var ids = tasks.stream().map(task -> jobOf(task).id);
        return (inNoOrder ? ids.sorted() : ids).toList();
    }
}

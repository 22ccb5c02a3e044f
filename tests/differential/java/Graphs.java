import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.*;

/** Runs the scripts of graph_scripts.py. Null stands for the result of a void future. */
final class Graphs implements Interpreter {
    /** A task that the manual executor holds, and the future that it is to complete. */
    private record Held(int id, Runnable task) {}

    /** A batch's outcomes do not depend on its parallelism, so the reference run uses one worker and its spares. */
    private static final ForkJoinPool POOL = new ForkJoinPool(1);
    private static final AtomicInteger UNFINISHED_COUNT = new AtomicInteger();

    /** A task of POOL that is counted until it ends. The marker interface lets a joiner run it, as it would the task inside. */
    @SuppressWarnings("serial")
    private static final class CountedTask extends RecursiveAction implements CompletableFuture.AsynchronousCompletionTask {
        private final Runnable task;

        CountedTask(Runnable task) {
            this.task = task;
            UNFINISHED_COUNT.incrementAndGet();
        }

        @Override
        protected void compute() {
            try {
                task.run();
            } finally {
                UNFINISHED_COUNT.decrementAndGet();
            }
        }
    }

    private final List<CompletableFuture<Integer>> futures = new ArrayList<>();
    private final Set<Integer> voids = new HashSet<>();
    private final Set<Integer> described = new HashSet<>();
    private final List<Held> held = new ArrayList<>();
    private final List<String> calls = Collections.synchronizedList(new ArrayList<>());
    private final Set<Integer> insideExecutor = new HashSet<>();
    private final List<Step> batch = new ArrayList<>();
    private boolean isInBatch;

    /** The function of one stage, in each of the shapes that the methods take. */
    private final class Body {
        final int id;
        final String ending;

        Body(int id, String ending) {
            this.id = id;
            this.ending = ending;
        }

        Integer call(Object... arguments) {
            var shown = Arrays.stream(arguments).filter(Objects::nonNull)
                    .map(argument -> argument instanceof Throwable error ? Trace.chain(error) : argument).toList();
            calls.add(id + Trace.text(shown) + (insideExecutor.contains(id) ? "onExecutor" : ""));
            if (Character.isDigit(ending.charAt(0))) {
                complete(Integer.parseInt(ending));
            } else if (!ending.equals("returns")) {
                Graphs.<RuntimeException>raise(newException(ending, id));
            }
            return voids.contains(id) ? null : id;
        }

        <T> Function<T, CompletionStage<Integer>> returning(CompletableFuture<Integer> inner) {
            return argument -> {
                call(argument);
                return inner;
            };
        }
    }

    @Override
    public Object perform(Step step) {
        if (step.verb().equals("join")) return runBatchAndJoin(step.number(1));
        if (step.verb().equals("batch")) {
            isInBatch = true;
        } else if (isInBatch) {
            batch.add(step);
        } else {
            return performNow(step);
        }
        return "ok";
    }

    private String runBatchAndJoin(int id) {
        String result = CompletableFuture.supplyAsync(() -> {
            batch.forEach(this::performNow);
            return Trace.outcome(futures.get(id)::join);
        }, POOL).join();
        while (UNFINISHED_COUNT.get() > 0) Thread.yield();
        isInBatch = false;
        batch.clear();
        return result;
    }

    private Object performNow(Step step) {
        switch (step.verb()) {
            case "make" -> futures.add(make(step));
            case "then" -> futures.add(then(step));
            case "allOf", "anyOf" -> futures.add(gather(step));
            case "complete" -> { return complete(step.number(1)); }
            case "fail" -> { return at(step, 1).completeExceptionally(newException(step.word(2), step.number(1))); }
            case "cancel" -> { return at(step, 1).cancel(step.flag(2)); }
            case "completeAsync" -> at(step, 1).completeAsync(new Body(step.number(1), step.word(3))::call,
                    newExecutor(step.word(2), step.number(1)));
            case "run", "drop" -> { return held.isEmpty() ? "nobody" : serve(step.choose(held), step.verb()); }
            case "end" -> end();
            default -> throw new AssertionError("unknown step " + step);
        }
        return "ok";
    }

    @Override
    public String observe() {
        Collections.sort(calls);
        var seen = new StringBuilder(Trace.field("calls", calls));
        calls.clear();
        seen.append(Trace.field("held", held.stream().map(Held::id).toList()));
        for (int id = 0; id < futures.size(); ++id) {
            var future = futures.get(id);
            seen.append(Trace.field("state" + id, stateOf(future)));
            if (future.isDone() && described.add(id)) seen.append(describe(future, id));
        }
        return seen.toString();
    }

    private CompletableFuture<Integer> make(Step step) {
        int id = futures.size();
        boolean isVoid = step.word(2).equals("void");
        if (isVoid) voids.add(id);
        var body = new Body(id, step.word(4));
        Executor executor = newExecutor(step.word(3), id);
        return switch (step.word(1)) {
            case "new" -> new CompletableFuture<>();
            case "completed" -> CompletableFuture.completedFuture(id);
            case "failed" -> CompletableFuture.failedFuture(newException(step.word(4), id));
            default -> isVoid ? cast(CompletableFuture.runAsync(body::call, executor))
                    : CompletableFuture.supplyAsync(body::call, executor);
        };
    }

    private CompletableFuture<Integer> then(Step step) {
        int id = futures.size();
        String method = step.word(1);
        boolean keepsType = method.matches("whenComplete|exceptionally.*|copy");
        if (keepsType ? voids.contains(step.number(2)) : method.matches("(?i).*(accept|run).*")) voids.add(id);
        var body = new Body(id, step.word(4));
        if (method.equals("copy")) return at(step, 2).copy();
        var first = at(step, 2);
        var second = at(step, 5);
        if (step.word(3).equals("sync")) return cast(then(method, first, second, body));
        if (method.contains("Either") && !first.isDone() && !second.isDone()) {
            first = second = Differences.earlierOf(first, second);
        }
        return cast(thenAsync(method, first, second, body, newExecutor(step.word(3), id)));
    }

    private static CompletableFuture<?> then(
            String method, CompletableFuture<Integer> first, CompletableFuture<Integer> second, Body body) {
        return switch (method) {
            case "thenApply" -> first.thenApply(body::call);
            case "thenAccept" -> first.thenAccept(body::call);
            case "thenRun" -> first.thenRun(body::call);
            case "thenCompose" -> first.thenCompose(body.returning(second));
            case "handle" -> first.handle(body::call);
            case "whenComplete" -> first.whenComplete(Differences.reportingSuppressed(body::call));
            case "exceptionally" -> first.exceptionally(body::call);
            case "exceptionallyCompose" -> first.exceptionallyCompose(body.returning(second));
            case "thenCombine" -> first.thenCombine(second, body::call);
            case "thenAcceptBoth" -> first.thenAcceptBoth(second, body::call);
            case "runAfterBoth" -> first.runAfterBoth(second, body::call);
            case "applyToEither" -> first.applyToEither(second, body::call);
            case "acceptEither" -> first.acceptEither(second, body::call);
            case "runAfterEither" -> first.runAfterEither(second, body::call);
            default -> throw new AssertionError("unknown method " + method);
        };
    }

    private static CompletableFuture<?> thenAsync(String method, CompletableFuture<Integer> first,
            CompletableFuture<Integer> second, Body body, Executor executor) {
        return switch (method) {
            case "thenApply" -> first.thenApplyAsync(body::call, executor);
            case "thenAccept" -> first.thenAcceptAsync(body::call, executor);
            case "thenRun" -> first.thenRunAsync(body::call, executor);
            case "thenCompose" -> first.thenComposeAsync(body.returning(second), executor);
            case "handle" -> first.handleAsync(body::call, executor);
            case "whenComplete" -> first.whenCompleteAsync(Differences.reportingSuppressed(body::call), executor);
            case "exceptionally" -> first.exceptionallyAsync(body::call, executor);
            case "exceptionallyCompose" -> first.exceptionallyComposeAsync(body.returning(second), executor);
            case "thenCombine" -> first.thenCombineAsync(second, body::call, executor);
            case "thenAcceptBoth" -> first.thenAcceptBothAsync(second, body::call, executor);
            case "runAfterBoth" -> first.runAfterBothAsync(second, body::call, executor);
            case "applyToEither" -> first.applyToEitherAsync(second, body::call, executor);
            case "acceptEither" -> first.acceptEitherAsync(second, body::call, executor);
            case "runAfterEither" -> first.runAfterEitherAsync(second, body::call, executor);
            default -> throw new AssertionError("unknown method " + method);
        };
    }

    private CompletableFuture<Integer> gather(Step step) {
        var sources = new CompletableFuture<?>[step.words().size() - 1];
        Arrays.setAll(sources, index -> at(step, index + 1));
        boolean all = step.verb().equals("allOf");
        if (all || sources.length == 0 || voids.contains(step.number(1))) voids.add(futures.size());
        return cast(all ? CompletableFuture.allOf(sources) : CompletableFuture.anyOf(sources));
    }

    private boolean complete(int id) {
        return futures.get(id).complete(voids.contains(id) ? null : 100 + id);
    }

    private Executor newExecutor(String kind, int id) {
        if (kind.equals("forkJoin")) return task -> POOL.execute(new CountedTask(task));
        return task -> {
            if (kind.equals("rejecting")) throw new RejectedExecutionException();
            if (kind.equals("manual")) {
                held.add(new Held(id, task));
                held.sort(Comparator.comparing(Held::id));
            }
            if (kind.equals("direct")) run(id, task);
        };
    }

    private int serve(Held chosen, String verb) {
        held.remove(chosen);
        if (verb.equals("run")) {
            run(chosen.id, chosen.task);
        } else {
            Differences.neverRuns(futures.get(chosen.id));
        }
        return chosen.id;
    }

    private void run(int id, Runnable task) {
        insideExecutor.add(id);
        task.run();
        insideExecutor.remove(id);
    }

    private void end() {
        for (int id = 0; id < futures.size(); ++id) {
            complete(id);
            while (!held.isEmpty()) serve(held.get(0), "run");
        }
    }

    private CompletableFuture<Integer> at(Step step, int index) {
        return futures.get(step.number(index));
    }

    private static String stateOf(CompletableFuture<?> future) {
        if (future.isCancelled()) return "cancelled";
        return future.isCompletedExceptionally() ? "failed" : future.isDone() ? "succeeded" : "pending";
    }

    private String describe(CompletableFuture<Integer> future, int id) {
        return Trace.field("get" + id, Trace.outcome(future::get))
                + Trace.field("join" + id, Trace.outcome(future::join))
                + (voids.contains(id) ? "" : Trace.field("getNow" + id, Trace.outcome(() -> future.getNow(-1))))
                + Trace.field("handle" + id, future.handle((value, error) -> Trace.chain(error)).join());
    }

    private static Exception newException(String kind, int origin) {
        return switch (kind) {
            case "boom" -> new Trace.Boom(origin);
            case "completion" -> new CompletionException(new Trace.Boom(origin));
            case "emptyCompletion" -> new CompletionException("no cause", null);
            case "execution" -> new ExecutionException(new Trace.Boom(origin));
            case "cancellation" -> new CancellationException();
            default -> throw new AssertionError("unknown exception " + kind);
        };
    }

    /** Throws a checked exception too, as any C++ function can. */
    @SuppressWarnings("unchecked")
    private static <E extends Exception> void raise(Exception error) throws E {
        throw (E) error;
    }

    @SuppressWarnings("unchecked")
    private static CompletableFuture<Integer> cast(CompletableFuture<?> future) {
        return (CompletableFuture<Integer>) future;
    }
}

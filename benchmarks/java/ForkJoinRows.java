import java.util.concurrent.*;

/** The JDK's side of JucForkJoin.cpp. */
class ForkJoinRows extends Harness {
    static void register() {
        ROWS.put("then_async/same", ForkJoinRows::thenAsync);
        ROWS.put("fork_join/same", () -> fibonacci(false));
        ROWS.put("fork_join_made/same", () -> fibonacci(true));
    }

    static Batch thenAsync() {
        ForkJoinPool pool = new ForkJoinPool(WORKERS);
        return () -> {
            CompletableFuture<Integer> first = new CompletableFuture<>();
            CompletableFuture<Integer> stage = first;
            for (int i = 0; i < 10_000; i++) stage = stage.thenApplyAsync(value -> value + 1, pool);
            first.complete(0);
            check(stage.join() == 10_000, "each stage runs once");
            return 10_000;
        };
    }

    /** A field holds the result, which spares Java the boxing of RecursiveTask. */
    static final class Fibonacci extends RecursiveAction {
        final boolean forks;
        int value;

        Fibonacci(int n, boolean forks) {
            this.value = n;
            this.forks = forks;
        }

        @Override
        protected void compute() {
            if (value < 2) return;
            Fibonacci first = new Fibonacci(value - 1, forks);
            Fibonacci second = new Fibonacci(value - 2, forks);
            if (forks) {
                first.fork();
                second.compute();
                first.join();
            } else {
                invokeAll(first, second);
            }
            value = first.value + second.value;
        }
    }

    static Batch fibonacci(boolean forks) {
        ForkJoinPool pool = new ForkJoinPool(WORKERS);
        return () -> {
            Fibonacci root = new Fibonacci(32, forks);
            pool.invoke(root);
            check(root.value == 2_178_309, "fib(32)");
            return 3_524_577;
        };
    }
}

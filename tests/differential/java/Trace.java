import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** How values and exceptions are spelled in a trace. */
final class Trace {
    /** What scripts throw. The number says who did. */
    static final class Boom extends RuntimeException {
        private static final long serialVersionUID = 1;

        Boom(int origin) { super("Boom" + origin); }
    }

    static String text(Object value) {
        return String.valueOf(value).replace(" ", "");
    }

    static String field(String name, Object value) {
        return " " + name + "=" + text(value);
    }

    /**
     * The exception and its causes, as in "ExecutionException(Boom3)". It stops at a CancellationException, which
     * has a cause in JDK 25 and none in 17.
     */
    static String chain(Throwable error) {
        if (error == null) return "null";
        if (error instanceof Boom) return error.getMessage();
        boolean wraps = error instanceof ExecutionException || error instanceof CompletionException;
        return error.getClass().getSimpleName() + (wraps ? "(" + chain(error.getCause()) + ")" : "");
    }

    /** What the call returns, or the chain of what it throws. */
    static String outcome(Callable<?> call) {
        try {
            return text(call.call());
        } catch (Exception error) {
            return chain(error);
        }
    }
}

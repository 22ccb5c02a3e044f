import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Reads scripts on standard input, and prints one line of trace for each line of them. */
final class Main {
    private static Interpreter interpreter;

    public static void main(String[] arguments) throws IOException {
        var uncaught = new CopyOnWriteArrayList<String>();
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> uncaught.add(Trace.chain(error)));
        Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> error.printStackTrace());
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            var step = new Step(List.of(line.split(" ")));
            String result = "ok";
            if (interpreter != null) {
                result = Trace.outcome(() -> interpreter.perform(step));
            } else {
                interpreter = step.verb().equals("graph") ? new Graphs() : new Pools(step);
            }
            String seen = interpreter.observe();
            uncaught.sort(null);
            System.out.println("result=" + result + seen + Trace.field("uncaught", uncaught));
            uncaught.clear();
            if (step.verb().equals("end")) interpreter = null;
        }
    }
}

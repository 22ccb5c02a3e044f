/** Runs one script. Each has a twin in C++, which must print the same. */
interface Interpreter {
    /** Makes the step's call, and gives its result. */
    Object perform(Step step) throws Exception;

    /** Lets the step's effects end, and gives all that can then be seen, as " name=value" pairs. */
    String observe();
}

import java.util.List;

/** One line of a script: a verb and its arguments. */
record Step(List<String> words) {
    String verb() { return word(0); }
    String word(int index) { return words.get(index); }
    int number(int index) { return Integer.parseInt(word(index)); }
    boolean flag(int index) { return word(index).equals("true"); }

    /** The one of the candidates, of which there must be some, that the last argument stands for. */
    <T> T choose(List<T> candidates) {
        return candidates.get(number(words.size() - 1) % candidates.size());
    }
}

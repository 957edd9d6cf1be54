package dev.workflowstream.faults;

import java.util.List;
import java.util.stream.IntStream;

/**
 * A question that says what its answer is, so that a client can tell a whole answer from any other.
 *
 * @param label begins with the user's name, and no other question has it
 * @param held whether the second half of the answer waits for {@link ScriptedChat#release}
 */
record Script(String label, int length, boolean held) {

    static Script of(String question) {
        String[] words = question.split(" ", -1);
        return new Script(words[0], Integer.parseInt(words[1]), Boolean.parseBoolean(words[2]));
    }

    String question() {
        return label + " " + length + " " + held;
    }

    List<String> tokens() {
        return IntStream.range(0, length).mapToObj(i -> label + "#" + i + " ").toList();
    }

    String answer() {
        return String.join("", tokens());
    }

    String firstHalf() {
        return String.join("", tokens().subList(0, length / 2));
    }
}

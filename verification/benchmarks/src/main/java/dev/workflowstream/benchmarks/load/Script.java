package dev.workflowstream.benchmarks.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.workflowstream.benchmarks.harness.Text;
import java.util.Arrays;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * One answer, which the model and the client both know. A token is a word with the space after it.
 *
 * @param first the number of its first word in the text
 * @param start when its first token is due, by {@link System#nanoTime()}, which on Linux is one clock for all processes
 */
record Script(int first, int tokens, long start) {

    static final int TOKENS_PER_SECOND = 50;
    static final long NANOS_PER_TOKEN = 1_000_000_000 / TOKENS_PER_SECOND;

    private static final byte[] TEXT = Text.start(4 << 20).getBytes(US_ASCII);
    private static final int[] WORDS = IntStream.range(1, TEXT.length)
            .filter(at -> TEXT[at - 1] == ' ' && TEXT[at] != ' ')
            .toArray();

    static Script random(RandomGenerator random, int tokens) {
        return new Script(random.nextInt(WORDS.length - tokens), tokens, System.nanoTime());
    }

    static Script parse(String text) {
        String[] fields = text.split("_", -1);
        return new Script(Integer.parseInt(fields[0]), Integer.parseInt(fields[1]), Long.parseLong(fields[2]));
    }

    String format() {
        return first + "_" + tokens + "_" + start;
    }

    long due(int token) {
        return start + token * NANOS_PER_TOKEN;
    }

    /** The tokens from one up to another. */
    String text(int from, int to) {
        return new String(TEXT, WORDS[first + from], WORDS[first + to] - WORDS[first + from], US_ASCII);
    }

    /** How many tokens the client has with these bytes, or -1 if they are not the whole tokens that come next. */
    int after(int had, byte[] bytes, int from, int to) {
        int begin = WORDS[first + had];
        int end = begin + to - from;
        int has = had;
        while (has < tokens && WORDS[first + has] < end) {
            has++;
        }
        return WORDS[first + has] == end && Arrays.equals(TEXT, begin, end, bytes, from, to) ? has : -1;
    }
}

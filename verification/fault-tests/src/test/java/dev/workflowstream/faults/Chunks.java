package dev.workflowstream.faults;

import java.util.List;
import java.util.stream.LongStream;

/** Chunks that a number identifies, down to the last byte. */
final class Chunks {

    /** What a write's request to PostgreSQL has and no other. */
    static final String MARKER = "~c~";

    /** The number of any text that is not exactly a chunk. */
    static final long DAMAGED = -1;

    private Chunks() {}

    static String text(long number) {
        return MARKER + number + "~" + "é".repeat((int) (number % 997 == 0 ? 2000 : number % 7));
    }

    static List<String> texts(long first, int count) {
        return LongStream.range(first, first + count).mapToObj(Chunks::text).toList();
    }

    static long number(String text) {
        try {
            long number = Long.parseLong(text, MARKER.length(), text.lastIndexOf('~'), 10);
            return text.equals(text(number)) ? number : DAMAGED;
        } catch (RuntimeException e) {
            return DAMAGED;
        }
    }
}

package dev.workflowstream.spi;

/** Where a node reports its work. Every method must be quick and safe on any thread. */
public interface Measurements {

    Measurements NONE = new Measurements() {};

    /** A write took this long from the call to its outcome. */
    default void append(long nanos) {}

    /** This many writes shared one commit. */
    default void group(int writes) {}

    /** A page took this long, waits included. */
    default void page(long nanos) {}

    /** A reader that had history to read waited this long for its first chunk. */
    default void firstChunk(long nanos) {}

    /** One of {@code deadlines.*} was missed. */
    default void missedDeadline(String name) {}
}

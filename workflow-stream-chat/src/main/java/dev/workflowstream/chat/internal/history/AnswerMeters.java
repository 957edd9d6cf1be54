package dev.workflowstream.chat.internal.history;

import dev.workflowstream.StreamState;

/** Hears how answers go. Any thread may call, and none blocks. */
public interface AnswerMeters {

    AnswerMeters NONE = new AnswerMeters() {};

    default void ended(StreamState state) {}

    default void retried() {}

    default void firstToken(long nanos) {}
}

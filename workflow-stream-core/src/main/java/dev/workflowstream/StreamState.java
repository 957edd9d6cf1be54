package dev.workflowstream;

/** A stream is open until it takes exactly one of the three ends. */
public enum StreamState {
    OPEN,
    COMPLETED,
    FAILED,
    CANCELLED
}

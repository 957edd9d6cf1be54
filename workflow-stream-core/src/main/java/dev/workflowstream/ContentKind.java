package dev.workflowstream;

/** What each chunk of a stream must be. It follows from the stream's media type. */
public enum ContentKind {
    /** Whole UTF-8: {@code text/*}. */
    TEXT,
    /** One JSON value: {@code application/json} and {@code application/*+json}. */
    JSON,
    /** Any bytes: every other media type. */
    BINARY
}

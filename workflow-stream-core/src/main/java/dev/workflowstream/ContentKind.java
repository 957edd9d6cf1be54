package dev.workflowstream;

/**
 * What each chunk of a stream must be. It follows from the stream's media type.
 *
 * <p>A media type that names a charset other than UTF-8 or ASCII is binary. Stored JSON nests at most 500 deep, with
 * numbers of up to 1,000 digits and property names of up to 50,000 characters.
 */
public enum ContentKind {
    /** Whole UTF-8: {@code text/*}. */
    TEXT,
    /** One JSON value: {@code application/json} and {@code application/*+json}. */
    JSON,
    /** Any bytes: every other media type. */
    BINARY
}

package dev.workflowstream;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chunks to append atomically, and the conditions for that. Immutable: each condition returns a new batch.
 *
 * @param kind the kind of the values: strings, objects for the JSON mapper, or byte arrays
 * @param values one for each chunk
 * @param conditions what must hold, and what else happens in the same commit
 */
public record Batch(ContentKind kind, List<? extends @Nullable Object> values, List<Condition> conditions) {

    /** One chunk for each string. */
    public static Batch text(String... chunks) {
        return text(Arrays.asList(chunks));
    }

    /** One chunk for each string. */
    public static Batch text(List<String> chunks) {
        return new Batch(ContentKind.TEXT, chunks, List.of());
    }

    /** One chunk for each array. */
    public static Batch bytes(byte[]... chunks) {
        return bytes(Arrays.asList(chunks));
    }

    /** One chunk for each array. */
    public static Batch bytes(List<byte[]> chunks) {
        return new Batch(ContentKind.BINARY, chunks, List.of());
    }

    /** One chunk for each value, as the app's JSON mapper writes it. */
    public static Batch json(List<? extends @Nullable Object> values) {
        return new Batch(ContentKind.JSON, values, List.of());
    }

    /**
     * The first chunk must get this index. Safe to repeat: if the same bytes are there already nothing is added, and
     * anything else is a {@link StreamConflictException}.
     */
    public Batch at(long index) {
        return with(new At(index));
    }

    /** Completes the stream in the same commit. */
    public Batch thenComplete() {
        return with(new ThenComplete());
    }

    /** The stream must exist already. */
    public Batch ifExists() {
        return with(new IfExists());
    }

    /** The stream must have this media type, parameters aside, and gets it if this write creates it. */
    public Batch as(String mediaType) {
        return with(new As(mediaType));
    }

    /**
     * Creates the stream with these chunks. If it exists with these options, the write is a repeat and adds nothing.
     */
    public Batch creating(StreamOptions options) {
        return with(new Creating(options));
    }

    /** The key must sort, by its UTF-8 bytes, after the last one that was given for this stream. */
    public Batch orderedBy(String key) {
        return with(new OrderedBy(key));
    }

    /**
     * Makes retries harmless for a sender that does not know the index. It numbers its batches 0, 1, 2 and so on
     * within an epoch. A number that was stored is a repeat; a skipped number or an older epoch is a conflict.
     */
    public Batch sentBy(String sender, long epoch, long number) {
        return with(new SentBy(sender, epoch, number));
    }

    private Batch with(Condition condition) {
        return new Batch(
                kind,
                values,
                Stream.concat(conditions.stream(), Stream.of(condition)).toList());
    }

    /** What one of the methods above added. */
    public sealed interface Condition {}

    /** See {@link Batch#at}. */
    public record At(long index) implements Condition {}

    /** See {@link Batch#thenComplete}. */
    public record ThenComplete() implements Condition {}

    /** See {@link Batch#ifExists}. */
    public record IfExists() implements Condition {}

    /** See {@link Batch#as}. */
    public record As(String mediaType) implements Condition {}

    /** See {@link Batch#creating}. */
    public record Creating(StreamOptions options) implements Condition {}

    /** See {@link Batch#orderedBy}. */
    public record OrderedBy(String key) implements Condition {}

    /** See {@link Batch#sentBy}. */
    public record SentBy(String sender, long epoch, long number) implements Condition {}
}

package dev.workflowstream.internal.writing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.support.StrictJson;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.databind.ObjectMapper;

/** Turns a batch's values into chunks, and checks chunks against the kind of a stream. Any thread may call. */
final class Contents {

    private final ObjectMapper mapper;
    private final long maxChunk;
    private final long maxBatch;

    Contents(StreamSettings settings, ObjectMapper mapper) {
        this.mapper = mapper;
        this.maxChunk = settings.getMaxChunkSize().toBytes();
        this.maxBatch = settings.getMaxBatchSize().toBytes();
    }

    /** With {@code copy}, the chunks share nothing with the caller, who may then reuse an array. */
    List<byte[]> encode(String stream, Batch batch, boolean copy) {
        List<byte[]> chunks = new ArrayList<>(batch.values().size());
        long total = 0;
        for (Object value : batch.values()) {
            byte[] chunk = encode(stream, batch.kind(), value);
            checkSize(stream, "a chunk", chunk.length, maxChunk, "max-chunk-size");
            total += Math.max(1, chunk.length);
            checkSize(stream, "a batch", total, maxBatch, "max-batch-size");
            chunks.add(
                    batch.kind() == ContentKind.BINARY && (copy || chunk.length >= Segment.HUGE)
                            ? chunk.clone()
                            : chunk);
        }
        if (batch.kind() == ContentKind.JSON) {
            check(stream, chunks, ContentKind.JSON); // A raw value or a custom serializer can write anything.
        }
        return chunks;
    }

    private byte[] encode(String stream, ContentKind kind, @Nullable Object value) {
        if (kind == ContentKind.JSON) {
            try {
                return mapper.writeValueAsBytes(value);
            } catch (JacksonException e) {
                throw new InvalidStreamInputException(
                        stream, "a value cannot be written as JSON: " + e.getOriginalMessage(), e);
            }
        }
        if (kind == ContentKind.BINARY && value instanceof byte[] bytes) {
            return bytes;
        }
        if (kind == ContentKind.TEXT && value instanceof String text) {
            checkSize(stream, "a chunk", text.length(), maxChunk, "max-chunk-size");
            if (hasLoneSurrogate(text)) {
                throw new InvalidStreamInputException(
                        stream, "text has a lone surrogate, which UTF-8 cannot hold; pipeText joins split pairs");
            }
            return text.getBytes(UTF_8);
        }
        throw new InvalidStreamInputException(
                stream,
                "a " + kind + " chunk cannot be "
                        + (value == null ? "null" : value.getClass().getName()));
    }

    private static boolean hasLoneSurrogate(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i)) && Character.isBmpCodePoint(text.codePointAt(i++))) {
                return true;
            }
        }
        return false;
    }

    private static void checkSize(String stream, String what, long size, long limit, String property) {
        if (size > limit) {
            throw new InvalidStreamInputException(
                    stream,
                    what + " of " + size + " bytes or more is over workflow.stream." + property + " (" + limit
                            + " bytes)");
        }
    }

    /** Throws unless a stream of one kind may take chunks that were given as another. */
    static void convert(String stream, List<byte[]> chunks, ContentKind given, ContentKind stored) {
        if (given == stored || chunks.isEmpty()) {
            return;
        }
        if (given != ContentKind.BINARY && stored != ContentKind.JSON) {
            throw new StreamConflictException(
                    stream,
                    StreamConflictException.Conflict.MEDIA_TYPE,
                    0,
                    "wrong content type: it holds " + stored + " chunks, not " + given);
        }
        check(stream, chunks, stored);
    }

    private static void check(String stream, List<byte[]> chunks, ContentKind kind) {
        for (int i = 0; i < chunks.size(); i++) {
            // Decoded piece by piece, so that a large chunk needs no copy.
            try (Reader text = new InputStreamReader(new ByteArrayInputStream(chunks.get(i)), UTF_8.newDecoder())) {
                if (kind != ContentKind.JSON) {
                    text.transferTo(Writer.nullWriter());
                } else if (!StrictJson.isOneValue(text)) {
                    throw new InvalidStreamInputException(stream, which(i, chunks) + " is not exactly one JSON value");
                }
            } catch (IOException | JacksonIOException e) {
                throw new InvalidStreamInputException(
                        stream, which(i, chunks) + " is not valid UTF-8, as a " + kind + " stream needs", e);
            } catch (JacksonException e) {
                throw new InvalidStreamInputException(
                        stream,
                        which(i, chunks) + " is not valid JSON: "
                                + e.getOriginalMessage()
                                        .replaceFirst(
                                                "(?s)( \\((start marker|for \\w+ starting) at|: (enable|maybe) ).*",
                                                ""),
                        e);
            }
        }
    }

    private static String which(int i, List<byte[]> chunks) {
        return chunks.size() == 1 ? "the chunk" : "chunk " + i + " of the batch";
    }
}

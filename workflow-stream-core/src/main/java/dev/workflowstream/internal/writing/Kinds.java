package dev.workflowstream.internal.writing;

import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Remembers which streams took chunks given as another kind, such as bytes for a JSON stream, so that the next write
 * is checked before it is sent. It is only a guess: the database still has the last word. Any thread may call.
 */
final class Kinds {
    private static final int LIMIT = 10_000;

    private final Map<String, ContentKind> recent = new ConcurrentHashMap<>();

    void guess(Write write) {
        ContentKind kind = write.given == ContentKind.JSON ? null : recent.get(write.stream());
        if (kind != null && learn(write, kind) != null) {
            recent.remove(write.stream()); // The name may be another stream's by now.
        }
    }

    /** Checks a write for the kind that its stream has. Returns why the stream cannot take it, or null. */
    @Nullable
    StreamException learn(Write write, ContentKind kind) {
        try {
            write.allow(kind);
        } catch (StreamException e) {
            return e;
        }
        if (recent.put(write.stream(), kind) == null && recent.size() > LIMIT) {
            recent.clear();
        }
        return null;
    }
}

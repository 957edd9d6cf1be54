package dev.workflowstream.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamReader;
import dev.workflowstream.testing.SseClient;
import dev.workflowstream.testing.Waiters;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** Waits for followers and their events, which fail rather than hang. */
final class Waits {

    static final Duration PATIENCE = Waiters.PATIENCE;

    private Waits() {}

    static void until(Callable<Boolean> condition) {
        patiently().until(condition);
    }

    static ConditionFactory patiently() {
        return await().pollInSameThread();
    }

    static List<String> take(ChunkCursor cursor, int count) {
        return Stream.generate(() -> cursor.poll(PATIENCE).chunk().orElseThrow().text())
                .limit(count)
                .toList();
    }

    /** The next frame that is not the start. */
    static SseClient.Event event(SseClient client) throws IOException {
        while (true) {
            SseClient.Event event = client.next();
            if (event == null || !"start".equals(event.name())) {
                return event;
            }
        }
    }

    /** A cursor that has taken all there is, and waits at the tail. */
    static ChunkCursor atTail(StreamReader reader, String stream) {
        ChunkCursor cursor = reader.follow(stream, 0);
        take(cursor, (int) reader.info(stream).orElseThrow().nextIndex());
        assertThat(cursor.poll(Duration.ofMillis(200)).chunk()).isEmpty();
        return cursor;
    }

    static boolean ends(ChunkCursor cursor) {
        return cursor.poll(PATIENCE).ended();
    }

    static Duration since(long nanoTime) {
        return Duration.ofNanos(System.nanoTime() - nanoTime);
    }
}

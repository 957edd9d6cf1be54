package dev.workflowstream.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.testing.SseClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * One run, whose streams are created on any node at the same time, some in transactions. One client follows it, and
 * moves to another node every few events. It must get each chunk and each end once, unless it is told that the run is
 * gone.
 */
final class RunWorkload {

    private static final int WRITERS = 3;
    private static final int STREAMS = 9;
    private static final int ATTEMPTS = 5;
    private static final int EVENTS_PER_CONNECTION = 17;

    /** How the following went. */
    record Followed(Instant began, Instant ended, boolean gone) {}

    private final Clients clients;
    private final Supplier<String> anyNode;
    private final String run;
    private final Map<String, Integer> delivered = new HashMap<>();
    private int ends;
    private String lastId;

    RunWorkload(Clients clients, Supplier<String> anyNode, String run) {
        this.clients = clients;
        this.anyNode = anyNode;
        this.run = run;
    }

    /** Writes all of it again while the client waits, since a failover may have lost any part. */
    Followed run() throws Exception {
        Instant began = Instant.now();
        Future<Boolean> whole = clients.threads.submit(this::follow);
        List<Callable<Void>> writers = IntStream.range(0, WRITERS)
                .<Callable<Void>>mapToObj(writer -> () -> write(writer))
                .toList();
        do {
            assertThat(Instant.now())
                    .as("a stall in %s after %s", run, lastId)
                    .isBefore(began.plus(Waits.PATIENCE.multipliedBy(2)));
            for (Future<Void> written : clients.threads.invokeAll(writers)) {
                written.get();
            }
            Thread.sleep(300);
        } while (!whole.isDone());
        return new Followed(began, Instant.now(), !whole.get());
    }

    private Void write(int writer) throws InterruptedException {
        for (int index = 0; index < RunRoutes.CHUNKS; index++) {
            for (int stream = writer; stream < STREAMS; stream += WRITERS) {
                List<String> answer = new ArrayList<>();
                String path = "/run/%s/%d/%d?joined=%b".formatted(run, stream, index, writer == 0);
                for (int attempt = 0; attempt < ATTEMPTS && !answer.contains("true"); attempt++) {
                    Clients.post(anyNode.get() + path, answer::add);
                }
                if (!answer.contains("true")) {
                    return null;
                }
            }
        }
        return null;
    }

    /** Returns false if it was told that the run, or a stream in it, is gone. */
    private boolean follow() throws InterruptedException {
        while (ends < STREAMS) {
            try (SseClient client = SseClient.get(anyNode.get() + "/run/" + run, lastId)) {
                if (client.status() == 410) {
                    return false;
                }
                assertThat(client.status()).as(run).isEqualTo(200);
                SseClient.Event event;
                for (int i = 0; i < EVENTS_PER_CONNECTION && ends < STREAMS && (event = client.next()) != null; i++) {
                    if (event.data().endsWith("\"DELETED\"}")) {
                        return false;
                    }
                    check(event);
                    lastId = event.id() == null ? lastId : event.id();
                }
            } catch (IOException | UncheckedIOException e) {
                // Its node died, so it resumes as a browser would.
            }
            Thread.sleep(20);
        }
        return true;
    }

    private void check(SseClient.Event event) {
        JsonNode data = JsonMapper.shared().readTree(event.data());
        if (!data.has("stream")) {
            return;
        }
        String stream = data.get("stream").stringValue();
        int index = delivered.merge(stream, 1, Integer::sum) - 1;
        if ("stream-end".equals(event.name())) {
            assertThat(index).as("the chunks of %s", stream).isEqualTo(RunRoutes.CHUNKS);
            ends++;
        } else {
            assertThat(data.get("data").stringValue()).isEqualTo(RunRoutes.chunk(stream, index));
        }
    }
}

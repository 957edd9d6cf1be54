package dev.workflowstream.coexistence;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.Batch;
import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.SseClient;
import dev.workflowstream.web.DurableStreamsAuthorizer;
import dev.workflowstream.web.SseStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import org.springframework.integration.jdbc.channel.PostgresSubscribableChannel;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.messaging.MessageHandler;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Fills an empty database for {@link UpgradeTest}, and records what its clients were told. See CONTRIBUTING.md. */
final class UpgradeRecorder {

    record Recording(Instant madeAt, List<Stored> streams, List<Mark> marks, Mark deleted, List<String> events) {}

    /** The chunks are in hexadecimal. */
    record Stored(StreamInfo info, List<String> chunks) {}

    /**
     * What clients held after the last chunk, at some point in a stream's life.
     *
     * @param sseStart the id from before that chunk, which a response that starts there sends first
     * @param sseEnd null while the stream was open
     */
    record Mark(StreamPosition position, String offset, String sseStart, String sseChunk, String sseEnd) {}

    @RestController
    static class Routes {

        @GetMapping("/sse/{*stream}")
        SseStream sse(@PathVariable("stream") String stream) {
            return SseStream.of(stream.substring(1));
        }

        @Bean
        DurableStreamsAuthorizer everyone() {
            return (request, stream, operation) -> true;
        }
    }

    private final String url;
    private final List<Mark> marks = new ArrayList<>();
    private SiteApp app;
    private StreamWriter writer;

    private UpgradeRecorder(String url) {
        this.url = url;
    }

    /** Takes a JDBC URL, the file to write, and a command that restarts the server. */
    public static void main(String[] args) throws Exception {
        UpgradeRecorder recorder = new UpgradeRecorder(args[0]);
        recorder.beforeTheRestart();
        if (new ProcessBuilder("sh", "-c", args[2]).inheritIO().start().waitFor() != 0) {
            throw new IllegalStateException("The server was not restarted");
        }
        recorder.afterTheRestart();
        recorder.saveAndDie(Path.of(args[1]));
    }

    /** The parts of an app that serves streams both ways. */
    static Object[] serving(Object... others) {
        return Stream.concat(
                        Stream.of(Stack.MVC, Stack.JSON, Routes.class, "workflow.stream.durable-streams.enabled=true"),
                        Stream.of(others))
                .toArray();
    }

    private void beforeTheRestart() throws Exception {
        start("workflow.stream.compaction.delay=0s");
        for (int i = 0; i < 40; i++) {
            writer.append("run/compacted", "token number " + i + " ");
            if (i == 16) {
                mark("run/compacted");
            }
        }
        long id = writer.complete("run/compacted").id();
        await().atMost(30, SECONDS).until(() -> segments(app.bean(JdbcTemplate.class), id) < 5);
        try (StreamProducer packed = writer.produce("run/packed", StreamOptions.text())) {
            for (int i = 0; i < 20; i++) {
                packed.append("token number " + i + " ");
                if (i == 8) {
                    mark("run/packed");
                }
            }
            packed.complete();
        }
        for (String stream : List.of("run/restarted", "run/quiet")) {
            writer.write(stream, Batch.text("before", "the restart"));
            mark(stream);
        }
        app.close();
    }

    private void afterTheRestart() throws Exception {
        start("workflow.stream.compaction.enabled=false", "workflow.stream.lease-time=1h");
        writer.append("run/restarted", "and after");
        for (int i = 0; i < 20; i++) {
            writer.append("run/loose", i + " ");
        }
        writer.complete("run/loose");
        writer.write("run/text", Batch.text("", "line\r\nbreak", "日本語 🙂", "squeeze ".repeat(40)));
        writer.write("run/json", Batch.json(List.of(Map.of("step", 1), List.of(1, 2), "three")));
        writer.append("run/binary", new byte[] {0, -1, '\\', '\''});
        writer.write("実行/gif", Batch.bytes(new byte[] {71}).creating(StreamOptions.of("Image/GIF; note=\"a b\"")));
        writer.create("run/empty", StreamOptions.json());
        StreamOptions text = StreamOptions.text();
        writer.write(
                "run/timed",
                Batch.text("a").creating(text.expiringAt(Instant.now().plusSeconds(3600))));
        writer.write("run/idle", Batch.text("a").creating(text.expiringWhenIdle(Duration.ofHours(1))));
        writer.write("run/sent", Batch.text("a").sentBy("phone", 3, 0));
        writer.write("run/sent", Batch.text("b").sentBy("phone", 3, 1));
        writer.write("run/ordered", Batch.text("a").orderedBy("m"));
        writer.produce("run/leased", text).append("a");

        PostgresSubscribableChannel channel = app.bean(PostgresSubscribableChannel.class);
        MessageHandler handler = message -> {};
        channel.subscribe(handler);
        await().until(() -> !app.bean(JdbcTemplate.class)
                .queryForList("select * from workflow_stream.stream_subscription")
                .isEmpty());
        channel.unsubscribe(handler);
        writer.write(
                "ended/completed",
                Batch.json(List.of(1, 2)).sentBy("phone", 0, 0).thenComplete());
        writer.append("ended/failed", new byte[] {1});
        writer.fail("ended/failed", "the model said «no»");
        writer.append("ended/cancelled", "a");
        writer.cancel("ended/cancelled");
        writer.append("gone/deleted", "a");
    }

    private void saveAndDie(Path file) throws Exception {
        List<Stored> streams = new ArrayList<>();
        for (String run : List.of("run", "実行", "ended")) {
            for (StreamInfo listed : app.reader().list(run, 100)) {
                if (listed.nextIndex() > 0) {
                    mark(listed.name());
                }
                List<String> chunks = hex(app.reader().read(listed.name(), 0).stream());
                streams.add(new Stored(app.reader().info(listed.name()).orElseThrow(), chunks));
            }
        }
        mark("gone/deleted");
        Mark deleted = marks.remove(marks.size() - 1);
        List<String> events =
                app.reader().list("ended", 100).stream().map(StreamInfo::name).toList();
        JsonMapper.builder()
                .enable(SerializationFeature.INDENT_OUTPUT)
                .build()
                .writeValue(file, new Recording(Instant.now(), streams, marks, deleted, events));

        // Dying at this very point leaves the lease held and the deleted stream unpurged.
        app.bean(TransactionTemplate.class).executeWithoutResult(status -> {
            writer.delete("gone/deleted");
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    Runtime.getRuntime().halt(0);
                }
            });
        });
    }

    private void start(Object... properties) {
        app = SiteApp.start(serving(Stream.concat(Stream.of("spring.datasource.url=" + url), Stream.of(properties))
                .toArray()));
        writer = app.writer();
    }

    private void mark(String stream) throws IOException, InterruptedException {
        String offset = App.send(HttpRequest.newBuilder(URI.create(app.url("/v1/stream/" + stream)))
                        .method("HEAD", HttpRequest.BodyPublishers.noBody()))
                .headers()
                .firstValue("Stream-Next-Offset")
                .orElseThrow();
        try (ChunkCursor cursor = app.reader().follow(stream, -1);
                SseClient sse = SseClient.get(app.url("/sse/" + stream + "?startIndex=-1"), null)) {
            cursor.iterator().next();
            marks.add(new Mark(
                    cursor.position(),
                    offset,
                    sse.next().id(),
                    sse.next().id(),
                    cursor.state() == StreamState.OPEN ? null : sse.next().id()));
        }
    }

    static List<String> hex(Stream<Chunk> chunks) {
        return chunks.map(chunk -> HexFormat.of().formatHex(chunk.bytes())).toList();
    }

    static int segments(JdbcTemplate jdbc, long streamId) {
        return jdbc.queryForObject(
                "select count(*) from workflow_stream.stream_segment where stream_id = ?", int.class, streamId);
    }
}

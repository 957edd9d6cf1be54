package dev.workflowstream.coexistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.Batch;
import dev.workflowstream.postgres.PostgresStreams;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.SseClient;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A backup is restored into the running server, under an app whose clients have read what the backup lacks. */
class RestoreTest {

    @AutoClose
    final Site site = new Site();

    final SiteApp app = site.start(UpgradeRecorder.serving());

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void clientsOfALostHistoryAreRefusedAndAllOthersGoOn(boolean schemaIsDropped) throws Exception {
        app.writer().write("a", Batch.text("1", "2"));
        Seen kept = seen("a");
        site.dba.execute(
                "create table heads as table workflow_stream.stream; create table segments as table workflow_stream.stream_segment");
        app.writer().write("a", Batch.text(Collections.nCopies(10, "lost")));
        app.writer().write("b", Batch.text("lost"));
        List<Seen> lost = List.of(seen("a"), seen("b"));

        restore(schemaIsDropped);
        app.writer().write("a", Batch.text(Collections.nCopies(20, "x")));
        app.writer().write("b", Batch.text("else"));

        for (Seen client : lost) {
            try (SseClient sse = resume(client)) {
                assertThat(sse.status()).isEqualTo(410);
            }
            assertThat(app.get("/v1/stream/" + client.stream() + "?offset=" + client.offset())
                            .statusCode())
                    .isEqualTo(410);
            assertThat(App.send(HttpRequest.newBuilder(URI.create(app.url("/v1/stream/" + client.stream())))
                                    .header("If-None-Match", client.etag()))
                            .statusCode())
                    .isEqualTo(200);
        }
        Seen afterwards = seen("a");
        app.writer().append("a", "y");
        assertGoesOn(kept, "x", "x".repeat(20) + "y");
        assertGoesOn(afterwards, "y", "y");
        assertThat(afterwards.offset()).isGreaterThan(kept.offset());
    }

    /** What the two kinds of client hold once they have read all that there is. */
    private record Seen(String stream, String eventId, String offset, String etag) {}

    private Seen seen(String stream) throws Exception {
        HttpHeaders headers = app.get("/v1/stream/" + stream).headers();
        try (SseClient sse = SseClient.get(app.url("/sse/" + stream + "?startIndex=-1"), null)) {
            sse.next();
            return new Seen(
                    stream,
                    sse.next().id(),
                    headers.firstValue("Stream-Next-Offset").orElseThrow(),
                    headers.firstValue("ETag").orElseThrow());
        }
    }

    private void restore(boolean schemaIsDropped) {
        if (schemaIsDropped) {
            site.dba.execute("drop schema workflow_stream cascade");
            PostgresStreams.start(site.superuser).close();
        } else {
            site.dba.execute("truncate workflow_stream.stream, workflow_stream.stream_segment");
        }
        site.dba.execute(
                "insert into workflow_stream.stream table heads; insert into workflow_stream.stream_segment table segments");
    }

    private SseClient resume(Seen client) throws Exception {
        return SseClient.get(app.url("/sse/" + client.stream()), client.eventId());
    }

    private void assertGoesOn(Seen client, String next, String rest) throws Exception {
        try (SseClient sse = resume(client)) {
            assertThat(sse.next().name()).isEqualTo("start");
            assertThat(sse.next().data()).isEqualTo('"' + next + '"');
        }
        assertThat(app.get("/v1/stream/" + client.stream() + "?offset=" + client.offset())
                        .body())
                .isEqualTo(rest);
    }
}

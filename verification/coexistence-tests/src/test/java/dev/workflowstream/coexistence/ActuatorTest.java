package dev.workflowstream.coexistence;

import static dev.workflowstream.coexistence.Stack.*;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.Batch;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.SseClient;
import dev.workflowstream.web.DurableStreamsAuthorizer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ActuatorTest {

    private static final String EXPOSED = "management.endpoints.web.exposure.include=health,workflowstreams";
    private static final String DETAILS = "management.endpoint.health.show-details=always";

    @AutoClose
    final Site site = new Site();

    @Test
    void metersFollowTheWorkAndNameNoStream() throws Exception {
        SiteApp app = site.start(MVC, JSON, ACTUATOR, OutputController.class, "workflow.stream.deadlines.creation=50ms")
                .awaitPush();
        MeterRegistry registry = app.bean(MeterRegistry.class);

        app.writer().write("secret/output", Batch.text("a", "b", "c"));
        app.writer().append("secret/output", "d");
        try (ChunkCursor behind = app.reader().follow("secret/output", 0);
                SseClient client = SseClient.get(app.url("/runs/secret/output"), null)) {
            assertThat(SiteApp.next(behind)).isEqualTo("a");
            assertThat(client.status()).isEqualTo(200);
            assertThat(gauge(registry, "followers")).isEqualTo(2);
            assertThat(gauge(registry, "responses")).isOne();
            await().until(() -> gauge(registry, "followers.lag") == 3);
        }
        assertThat(app.get("/runs/unknown/output").statusCode()).isEqualTo(404);
        site.dba.execute(
                "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and application_name = 'workflow-stream-listener'");

        await().until(() -> registry.get("workflow.stream.listener.reconnects")
                        .functionCounter()
                        .count()
                == 1);
        await().until(() -> gauge(registry, "listener.connected") == 1);
        assertThat(registry.get("workflow.stream.append").timer().count()).isEqualTo(2);
        assertThat(registry.get("workflow.stream.group.size").summary().totalAmount())
                .isEqualTo(2);
        assertThat(registry.get("workflow.stream.page").timer().totalTime(NANOSECONDS))
                .isPositive();
        assertThat(registry.get("workflow.stream.first.chunk").timer().count()).isPositive();
        assertThat(registry.get("workflow.stream.deadlines.missed")
                        .tag("deadline", "creation")
                        .counter()
                        .count())
                .isOne();
        assertThat(registry.get("workflow.stream.deadlines.missed")
                        .tag("deadline", "idle")
                        .counter()
                        .count())
                .isZero();
        assertThat(gauge(registry, "compaction.backlog")).isZero();
        assertThat(registry.get("workflow.stream.memory").gauges()).hasSize(5);
        assertThat(registry.getMeters())
                .map(Meter::getId)
                .filteredOn(id -> id.getName().startsWith("workflow.stream"))
                .allSatisfy(id -> assertThat(id.toString()).doesNotContain("secret", "unknown"));

        assertThat(app.get("/actuator/workflowstreams").statusCode())
                .as("unexposed by default")
                .isEqualTo(404);
    }

    @Test
    void aProtocolBodyThatIsStillArrivingIsMetered() throws Exception {
        SiteApp app = site.start(
                MVC,
                JSON,
                ACTUATOR,
                "workflow.stream.durable-streams.enabled=true",
                SiteApp.bean(DurableStreamsAuthorizer.class, (request, stream, operation) -> true));
        Gauge uploads = app.bean(MeterRegistry.class)
                .get("workflow.stream.memory")
                .tag("use", "uploads")
                .gauge();
        URI server = URI.create(app.url(""));
        String head = "PUT /v1/stream/s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 4000000\r\n\r\n";

        try (Socket client = new Socket(server.getHost(), server.getPort())) {
            client.getOutputStream().write((head + "x".repeat(50_000)).getBytes(UTF_8));
            await().until(() -> uploads.value() > 0);
        }

        await().until(() -> uploads.value() == 0);
    }

    @Test
    void theEndpointListsStreamsButNothingOfTheirContent() throws Exception {
        SiteApp app = site.start(MVC, JSON, ACTUATOR, EXPOSED, DETAILS).awaitPush();
        app.writer().append("a/1", "private");
        app.writer().fail("a/1", "private reason");
        app.writer().write("b/<é>", Batch.text("private", "!"));
        app.writer().append("a/2", "private");

        try (ChunkCursor follower = app.reader().follow("b/<é>", 0)) {
            SiteApp.next(follower);
            JsonNode first = json(app, "/actuator/workflowstreams?limit=2");
            assertThat(first.findValuesAsString("name")).containsExactly("a/2", "b/<é>");
            assertThat(first.at("/streams/1").toString())
                    .contains("\"state\":\"OPEN\",\"chunks\":2,\"size\":8,\"followers\":1");
            JsonNode second = json(app, "/actuator/workflowstreams?limit=2&before=" + first.get("before"));
            assertThat(second.findValuesAsString("state")).containsExactly("FAILED");
            assertThat(second.hasNonNull("before")).isFalse();
            assertThat(first.toString() + second).doesNotContain("private");
        }
        assertThat(json(app, "/actuator/workflowstreams?run=a").findValuesAsString("name"))
                .containsExactly("a/2", "a/1");
        for (String bad : List.of("limit=0", "limit=1001", "limit=x", "run=a/b")) {
            assertThat(app.get("/actuator/workflowstreams?" + bad).statusCode())
                    .as(bad)
                    .isEqualTo(400);
        }
        assertThat(App.send(HttpRequest.newBuilder(URI.create(app.url("/actuator/workflowstreams")))
                                .DELETE())
                        .statusCode())
                .isEqualTo(405);
        assertThat(json(app, "/actuator/health")
                        .at("/components/workflowStream/details/delivery")
                        .asString())
                .isEqualTo("push");
    }

    @Test
    void aNodeThatNeitherListensNorCompactsIsUpSaysThatItPollsAndReportsNoBacklog() {
        SiteApp app = site.start(
                ACTUATOR,
                "workflow.stream.listener.url=" + site.url() + "_missing",
                "workflow.stream.compaction.enabled=false");

        Health health = app.context()
                .getBean("workflowStreamHealthIndicator", HealthIndicator.class)
                .health();

        assertThat(health.getStatus()).isEqualTo(Status.UP);
        assertThat(health.getDetails()).containsEntry("delivery", "polling");
        assertThat(gauge(app.bean(MeterRegistry.class), "listener.connected")).isZero();
        assertThat(app.bean(MeterRegistry.class)
                        .find("workflow.stream.compaction.backlog")
                        .gauge())
                .isNull();
    }

    @Test
    void metersAndHealthCanBeTurnedOff() {
        SiteApp app = site.start(
                ACTUATOR, "workflow.stream.metrics.enabled=false", "management.health.workflow-stream.enabled=false");

        app.writer().append("s", "a");

        assertThat(app.bean(MeterRegistry.class).getMeters())
                .isNotEmpty()
                .noneMatch(meter -> meter.getId().getName().startsWith("workflow.stream"));
        assertThat(app.context().containsBean("workflowStreamHealthIndicator")).isFalse();
    }

    private static double gauge(MeterRegistry registry, String name) {
        return registry.get("workflow.stream." + name).gauge().value();
    }

    private static JsonNode json(SiteApp app, String path) throws Exception {
        return JsonMapper.shared().readTree(app.get(path).body());
    }
}

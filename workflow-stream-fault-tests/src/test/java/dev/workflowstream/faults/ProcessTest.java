package dev.workflowstream.faults;

import static dev.workflowstream.faults.Waits.event;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamState;
import dev.workflowstream.testing.SseClient;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One node is a JVM of its own, which gets a signal. */
@Tag("extended")
class ProcessTest {

    private static final Duration LEASE = Duration.ofSeconds(15);

    @AutoClose
    final Nodes nodes = new Nodes();

    final String url = Server.url(Server.shared());

    @Test
    void sigtermEndsTheProcessInSecondsAndItsClientsResumeOnAnotherNode() throws Exception {
        Nodes.App survivor = nodes.webApp(url);
        Program leaving = nodes.process(url);
        survivor.writer().append("s", "a");
        List<SseClient> clients = new ArrayList<>();
        List<String> lastIds = new ArrayList<>();
        for (int i = 0; i < 50; i++) {
            clients.add(nodes.own(SseClient.get(leaving.url() + "/sse/s", null)));
            lastIds.add(event(clients.get(i)).id());
        }

        leaving.terminate();

        // A graceful shutdown that waited for the responses would take 30 s.
        assertThat(leaving.process().waitFor(10, SECONDS)).isTrue();
        assertThat(leaving.process().exitValue()).isEqualTo(128 + 15);
        for (SseClient client : clients) {
            assertThat(client.rest()).singleElement().satisfies(each -> {
                assertThat(each.name()).isEqualTo("interrupted");
                assertThat(each.retry()).containsOnlyDigits();
            });
        }
        survivor.writer().write("s", Batch.text("b").thenComplete());
        for (String lastId : lastIds) {
            SseClient resumed = nodes.own(survivor.sse("s", lastId));
            assertThat(event(resumed).data()).isEqualTo("\"b\"");
            assertThat(event(resumed).name()).isEqualTo("end");
        }
    }

    @Test
    void readersOfAKilledProducerGetEveryStoredChunkAndThenFailedWithinTheLeaseTime() throws Exception {
        String lease = "workflow.stream.lease-time=" + LEASE;
        Nodes.App survivor = nodes.webApp(url, lease);
        Program victim = nodes.process(url, lease);
        Clients clients = nodes.own(new Clients(survivor::url));
        List<History> histories = List.of(new History("pipe"), new History("produce"));
        List<Clients.Reader> readers = new ArrayList<>();
        for (History history : histories) {
            var unused = clients.threads.submit(() -> {
                clients.produce(victim.url(), history.stream, history, 100_000);
                return null;
            });
            Clients.FORMS.forEach(form -> readers.add(clients.follow(history, form, 0)));
        }
        Waits.until(() -> readers.stream().allMatch(reader -> reader.delivered() >= 20));

        victim.kill();
        Instant killed = Instant.now();
        for (Clients.Reader reader : readers) {
            reader.finish();
        }

        assertThat(Duration.between(killed, Instant.now())).isLessThan(LEASE);
        Audit audit = nodes.own(new Audit(Server.shared(), nodes.schema));
        for (History history : histories) {
            assertThat(audit.info(history).map(StreamInfo::state)).contains(StreamState.FAILED);
            assertThat(audit.violations(history)).isEmpty();
        }
    }
}

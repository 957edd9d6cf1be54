package dev.workflowstream.faults;

import static dev.workflowstream.faults.Waits.atTail;
import static dev.workflowstream.faults.Waits.ends;
import static dev.workflowstream.faults.Waits.take;
import static dev.workflowstream.testing.App.NO_POLLING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.Batch;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.testing.FaultProxy;
import dev.workflowstream.testing.NotOnCitus;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@NotOnCitus("It starts its own server")
class NotificationTest {

    private static final String LISTENER = "workflow.stream.listener.url=";

    @AutoClose
    final Nodes nodes = new Nodes();

    final String url = Server.url(Server.shared());
    final FaultProxy proxy = nodes.proxy(Server.shared());
    final StreamWriter writer = nodes.plain(url).writer();

    @BeforeEach
    void createStream() {
        writer.create("s", StreamOptions.text());
    }

    @Test
    void aTerminatedListenerLosesNothing() {
        FaultNode app = nodes.app(url, NO_POLLING, LISTENER + url + "&ApplicationName=" + nodes.schema)
                .awaitPush();
        ChunkCursor cursor = atTail(app.reader(), "s");

        assertThat(Server.sql(Server.shared())
                        .queryForList(
                                "select pg_terminate_backend(pid) from pg_stat_activity where application_name = ?",
                                Boolean.class,
                                nodes.schema))
                .containsExactly(true);

        writeThreeAndComplete();
        assertThat(take(cursor, 3)).containsExactly("a", "b", "c");
        assertThat(ends(cursor)).isTrue();
        assertThat(app.listener().reconnects()).isEqualTo(1);
    }

    @Test
    void anEndWhoseNotificationIsDroppedIsFoundByThePoll() {
        FaultNode app = nodes.app(url, LISTENER + Server.url(proxy.port())).awaitPush();
        writer.append("s", "a");
        ChunkCursor cursor = atTail(app.reader(), "s");

        AtomicInteger dropped = proxy.dropAnswers("channel_message_notify");
        writer.complete("s");

        assertThat(ends(cursor)).isTrue();
        Waits.until(() -> dropped.get() > 0);
        assertThat(app.listener().reconnects()).isZero();
    }

    @Test
    @Tag("extended")
    void aListenerWhosePacketsAreSwallowedReconnectsAndCatchesUp() {
        FaultNode app =
                nodes.app(url, NO_POLLING, LISTENER + Server.url(proxy.port())).awaitPush();
        ChunkCursor cursor = atTail(app.reader(), "s");

        proxy.swallow();
        proxy.routeTo(Server.shared());
        writeThreeAndComplete();

        assertThat(take(cursor, 3)).containsExactly("a", "b", "c");
        assertThat(ends(cursor)).isTrue();
        assertThat(app.listener().reconnects()).isEqualTo(1);
    }

    @Test
    void aNodeThatCannotListenSaysSoOnceAndPollsFasterUntilItCan() {
        String asUnknownRole = Server.url(proxy.port()).replace("user=postgres", "user=" + nodes.schema);
        FaultNode app = nodes.app(url, "workflow.stream.poll-interval=10s", LISTENER + asUnknownRole);
        ChunkCursor cursor = atTail(app.reader(), "s");

        for (String text : List.of("a", "b")) {
            writer.append("s", text);
            // The second chunk comes just after a poll, so at the usual pace it would take 10 s.
            assertThat(cursor.poll(Duration.ofSeconds(9)).chunk().orElseThrow().text())
                    .isEqualTo(text);
        }
        Waits.until(() -> proxy.accepted() >= 4);
        assertThat(app.node().isPushed()).isFalse();
        Server.sql(Server.shared()).execute("create role " + nodes.schema + " login");

        assertThat(app.awaitPush().warnings())
                .singleElement()
                .asString()
                .contains("polls faster", nodes.schema, "workflow.stream.listener.url");
    }

    @Test
    void aListenerThatHearsNothingHoldsUpNeitherStartNorStop() {
        proxy.swallow();
        FaultNode app = nodes.app(url, LISTENER + Server.url(proxy.port()));
        Waits.until(() -> proxy.accepted() > 0);

        long began = System.nanoTime();
        for (int i = 0; i < 20; i++) {
            app.listener().stop();
            assertThat(app.listener().subscriber().isRunning()).isFalse();
            app.listener().start();
        }
        // A start or a stop that waited for the connection would take 5 s each time.
        assertThat(Waits.since(began)).isLessThan(Waits.PATIENCE);

        proxy.routeTo(Server.shared());
        proxy.cutAll();
        app.awaitPush();
    }

    /** The writers never pause, so the reader cannot owe its chunks to a lull. */
    @Test
    void aSteadyFlowFromSeveralNodesArrivesByPush() {
        ChunkCursor cursor = atTail(nodes.app(url, NO_POLLING).awaitPush().reader(), "s");
        List<StreamWriter> writers = List.of(writer, nodes.plain(url).writer());
        ScheduledExecutorService clock = Executors.newScheduledThreadPool(2);
        nodes.own(clock::shutdownNow);
        for (int i = 0; i < writers.size(); i++) {
            StreamWriter each = writers.get(i);
            String prefix = i + ":";
            AtomicInteger count = new AtomicInteger();
            var unused = clock.scheduleAtFixedRate(
                    () -> {
                        var unusedResult = each.writeAsync("s", Batch.text(prefix + count.getAndIncrement()));
                    },
                    0,
                    1,
                    TimeUnit.MILLISECONDS);
        }

        int[] next = new int[writers.size()];
        for (String text : take(cursor, 4000)) {
            int from = text.charAt(0) - '0';
            assertThat(text).isEqualTo(from + ":" + next[from]++);
        }
        assertThat(next).doesNotContain(0);
    }

    private void writeThreeAndComplete() {
        List.of("a", "b", "c").forEach(text -> writer.append("s", text));
        writer.complete("s");
    }
}

package dev.workflowstream.faults;

import static dev.workflowstream.faults.Waits.atTail;
import static dev.workflowstream.faults.Waits.ends;
import static dev.workflowstream.faults.Waits.event;
import static dev.workflowstream.faults.Waits.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.Batch;
import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.postgres.PostgresStreams;
import dev.workflowstream.testing.FaultProxy;
import dev.workflowstream.testing.NotOnCitus;
import dev.workflowstream.testing.SseClient;
import dev.workflowstream.testing.TestPostgres;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PostgreSQL restarts, and failovers to a replica that streams asynchronously. */
@NotOnCitus("It starts its own server")
class OutageTest {

    @AutoClose
    final Nodes nodes = new Nodes();

    Server primary;
    FaultProxy replication;

    @BeforeEach
    void startPrimary() throws IOException {
        primary = nodes.own(Server.started());
        replication = nodes.proxy(primary.port());
    }

    @Test
    void followersRideOutACrashAndARestart() throws Exception {
        Followers followers = new Followers(nodes.webApp(Server.url(primary.port())));

        primary.crash();
        followers.waitThroughAPoll();
        primary.start();
        primary.stop();
        primary.start();

        followers.assertTheyNoticeNothing(primary);
    }

    @Test
    @Tag("extended")
    void followersRideOutAFailoverThatTheDriverFollows() throws Exception {
        Server replica = replica();
        Followers followers = new Followers(nodes.webApp(
                Server.url(primary.port()).replace("/postgres?", ",127.0.0.1:" + replica.port() + "/postgres?")
                        + "&targetServerType=primary"));
        replica.awaitReplayOf(primary);

        primary.crash();
        followers.waitThroughAPoll();
        replica.promote();

        followers.assertTheyNoticeNothing(replica);
    }

    /** As when an address moves: the ten pooled connections stay open and never answer again. */
    @Test
    @Tag("extended")
    void followersRideOutAFailoverThatLeavesTheirConnectionsSilent() throws Exception {
        Server replica = replica();
        FaultProxy address = nodes.proxy(primary.port());
        Followers followers = new Followers(nodes.webApp(Server.url(address.port())));
        Waits.until(() -> address.accepted() > 10);
        replica.awaitReplayOf(primary);

        address.swallow();
        primary.crash();
        followers.waitThroughAPoll();
        replica.promote();
        address.routeTo(replica.port());

        followers.assertTheyNoticeNothing(replica);
    }

    @Test
    @Tag("extended")
    void pastTheDeadlineFollowersAreToldWhereToResume() throws Exception {
        FaultNode app = nodes.webApp(Server.url(primary.port()), "workflow.stream.deadlines.page=2s");
        long id = app.writer().write("s", Batch.text("a", "b")).streamId();
        ChunkCursor cursor = atTail(app.reader(), "s");
        SseClient open = nodes.own(app.sse("s", id + ":0"));
        String lastId = event(open).id();

        primary.crash();

        assertToldToRetry(nodes.own(app.sse("s", lastId)));
        assertToldToRetry(open);
        StreamUnavailableException error =
                catchThrowableOfType(StreamUnavailableException.class, () -> take(cursor, 1));
        assertThat(error).hasMessageContainingAll("index 2", "workflow.stream.deadlines.page");
        assertThat(error.position().map(StreamPosition::index)).contains(2L);

        primary.start();
        app.writer().write("s", Batch.text("c").thenComplete());
        assertThat(app.reader().follow(error.position().orElseThrow()).stream().map(Chunk::text))
                .containsExactly("c");
        assertThat(event(nodes.own(app.sse("s", lastId))).data()).isEqualTo("\"c\"");
    }

    @Test
    @Tag("extended")
    void aFollowerThatHasMoreThanThePromotedReplicaGetsAnError() throws Exception {
        Server replica = replica();
        FaultProxy address = nodes.proxy(primary.port());
        FaultNode app = nodes.webApp(Server.url(address.port()));
        long id = app.writer().write("s", Batch.text("a", "b")).streamId();
        app.writer().append("whole", "a");
        replica.awaitReplayOf(primary);
        replication.swallow();
        app.writer().append("s", "lost");
        app.writer().append("new", "lost");
        ChunkCursor ahead = atTail(app.reader(), "s");
        ChunkCursor orphaned = atTail(app.reader(), "new");
        ChunkCursor unharmed = atTail(app.reader(), "whole");

        primary.crash();
        replica.promote();
        address.routeTo(replica.port());

        assertThatThrownBy(() -> take(ahead, 1))
                .isInstanceOf(StreamGoneException.class)
                .hasMessageContainingAll("index 3", "failover");
        assertThatThrownBy(() -> take(orphaned, 1)).isInstanceOf(StreamGoneException.class);
        assertThat(nodes.own(app.sse("s", id + ":2")).status()).isEqualTo(410);
        nodes.plain(Server.url(replica.port())).writer().append("whole", "b");
        assertThat(take(unharmed, 1)).containsExactly("b");
    }

    /** Counting cannot tell that this follower's last chunk is gone, since another has its index. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag("extended")
    void lostChunksAreNoticedAfterTheirIndexesWereRefilled(boolean nextChunkIsLocal) throws Exception {
        Server replica = replica();
        FaultProxy address = nodes.proxy(primary.port());
        HikariDataSource pool = nodes.own(TestPostgres.pool(Server.url(address.port()), 4));
        PostgresStreams node = nodes.plain(pool, settings -> settings.setPollInterval(Duration.ofDays(1)));
        node.writer().append("s", "a");
        ChunkCursor behind = atTail(node.reader(), "s");
        replica.awaitReplayOf(primary);
        replication.swallow();
        node.writer().append("s", "lost");
        ChunkCursor ahead = atTail(node.reader(), "s");

        primary.crash();
        replica.promote();
        StreamWriter elsewhere = nodes.plain(Server.url(replica.port())).writer();
        elsewhere.append("s", "b");
        address.routeTo(replica.port());
        pool.getHikariPoolMXBean().softEvictConnections();
        (nextChunkIsLocal ? node.writer() : elsewhere).append("s", "c");

        StreamPosition position = ahead.position();
        assertThatThrownBy(() -> take(node.reader().follow(position), 1)).isInstanceOf(StreamGoneException.class);
        assertThat(take(node.reader().follow(behind.position()), 2)).containsExactly("b", "c");
        if (!nextChunkIsLocal) {
            node.writer().complete("s"); // With polling off, only a write of its own makes this node look.
        }
        assertThatThrownBy(() -> take(ahead, 1)).isInstanceOf(StreamGoneException.class);
    }

    private Server replica() throws IOException {
        return nodes.own(primary.replicate(replication.port()));
    }

    private static void assertToldToRetry(SseClient client) throws IOException {
        assertThat(client.status()).isEqualTo(200);
        SseClient.Event event = event(client);
        assertThat(event.name()).isEqualTo("interrupted");
        assertThat(event.retry()).containsOnlyDigits();
        assertThat(client.next()).isNull();
    }

    /** One of each kind, on a stream that is several pages long. */
    private final class Followers {

        private static final int BEFORE = 20;

        private final FaultNode app;
        private final ChunkCursor live;
        private final ChunkCursor catchingUp;
        private final CompletableFuture<List<String>> flux;
        private final SseClient sse;
        private CompletableFuture<ChunkCursor> late;

        Followers(FaultNode app) throws Exception {
            this.app = app.awaitPush();
            Chunks.texts(0, BEFORE).forEach(text -> app.writer().append("s", text));
            flux = app.reader()
                    .followFlux("s", 0)
                    .map(Chunk::text)
                    .collectList()
                    .toFuture();
            sse = nodes.own(app.sse("s", null));
            live = atTail(app.reader(), "s");
            catchingUp = app.reader().follow("s", 0);
        }

        /** Also starts a follower in the middle of the outage. */
        void waitThroughAPoll() {
            late = CompletableFuture.supplyAsync(() -> app.reader().follow("s", 0), task -> new Thread(task).start());
            assertThat(take(catchingUp, 1)).containsExactly(Chunks.text(0));
            assertThat(catchingUp.poll(Duration.ZERO).chunk()).isEmpty();
            assertThat(live.poll(Duration.ofMillis(1200)).chunk()).isEmpty();
            assertThat(late).isNotDone();
        }

        void assertTheyNoticeNothing(Server server) throws IOException {
            StreamWriter writer = nodes.plain(Server.url(server.port())).writer();
            writer.write("s", Batch.text(Chunks.text(BEFORE)).thenComplete());
            List<String> all = Chunks.texts(0, BEFORE + 1);

            assertThat(take(live, 1)).containsExactly(Chunks.text(BEFORE));
            assertThat(ends(live)).isTrue();
            assertThat(catchingUp.stream().map(Chunk::text)).isEqualTo(Chunks.texts(1, BEFORE));
            assertThat(late.join().stream().map(Chunk::text)).isEqualTo(all);
            assertThat(flux.join()).isEqualTo(all);
            for (String text : all) {
                assertThat(event(sse).data()).isEqualTo('"' + text + '"');
            }
            assertThat(event(sse).name()).isEqualTo("end");
            app.awaitPush();
        }
    }
}

package dev.workflowstream;

import static dev.workflowstream.Cluster.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.internal.node.Node;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import reactor.core.publisher.Sinks;

@Isolated("It looks at every thread of the JVM")
class ShutdownTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    @Test
    void closingFlushesAppendsFailsProducersReleasesFollowersAndLeavesNothing() throws Exception {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Node node = cluster.node();
        Sinks.Many<String> source = Sinks.many().unicast().onBackpressureBuffer();
        CompletionStage<StreamInfo> piped = node.writer().pipeText("piped", source.asFlux());
        StreamProducer producer = node.writer().produce("produced", StreamOptions.text());
        node.writer().append("s", "0");
        ChunkCursor cursor = node.reader().follow("s", 1);
        Future<List<String>> follower = cluster.threads.submit(() -> texts(cursor));
        OpenTransaction lock = cluster.openTransaction(() -> node.writer().append("s", "1"));
        List<CompletableFuture<Long>> accepted = numbers(2, 100).stream()
                .map(text -> node.writer().appendAsync("s", bytes(text)))
                .toList();

        Future<?> closing = cluster.threads.submit(node::close);

        assertThatThrownBy(follower::get)
                .cause()
                .isInstanceOfSatisfying(
                        StreamUnavailableException.class,
                        e -> assertThat(e.position()).contains(cursor.position()));
        assertThat(closing).isNotDone();
        lock.end(true);
        closing.get();
        assertThat(accepted).allMatch(append -> append.isDone() && !append.isCompletedExceptionally());
        assertThat(piped.toCompletableFuture().get().state()).isEqualTo(StreamState.FAILED);
        assertThat(source.currentSubscriberCount()).isZero();
        assertThat(producer.isActive()).isFalse();
        assertThatThrownBy(() -> node.writer().append("s", "late")).isInstanceOf(StreamUnavailableException.class);
        assertThatThrownBy(() -> node.reader().info("s")).isInstanceOf(StreamUnavailableException.class);
        assertThat(cluster.pool.getHikariPoolMXBean().getActiveConnections()).isZero();
        await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread))
                .noneMatch(thread -> thread.getName().startsWith("workflow-stream")));

        Node next = cluster.node();
        next.writer().complete("s");
        assertThat(texts(next.reader().follow(cursor.position()))).isEqualTo(numbers(1, 100));
        assertThat(next.reader().info("produced").orElseThrow().reason()).contains("shut down");
    }

    @Test
    void aFollowerThatIsSentAwayWhileItDeliversAChunkResumesAfterThatChunk() {
        Node node = cluster.node();
        node.writer().append("s", "0");
        ChunkFeed feed = node.reader().feed(StreamPosition.start("s", 0));
        await().until(() -> feed.peek() != null);

        node.close();
        feed.advance();

        assertThatThrownBy(feed::peek)
                .isInstanceOfSatisfying(
                        StreamUnavailableException.class,
                        e -> assertThat(e.position()).map(StreamPosition::index).hasValue(1L));
    }
}

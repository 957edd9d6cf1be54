package dev.workflowstream.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.util.ReflectionTestUtils.getField;

import dev.workflowstream.Batch;
import dev.workflowstream.Chunk;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.internal.reading.Reader;
import dev.workflowstream.testing.NotOnCitus;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("extended")
@NotOnCitus("It starts its own server")
class ChurnTest {

    private static final int FOLLOWS = 100_000;
    private static final int AT_ONCE = 2000;

    @AutoClose
    final Nodes nodes = new Nodes();

    @Test
    @Timeout(value = 6, unit = TimeUnit.MINUTES)
    void manyShortFollowsLeaveNothingBehind() throws Exception {
        FaultNode app =
                nodes.app(Server.url(nodes.own(Server.started()).port())).awaitPush();
        Reader reader = app.node().reader();
        Map<?, ?> subscriptions = (Map<?, ?>) getField(app.listener().subscriber(), "subscriptionsMap");
        int subscribed = subscriptions.size();

        for (int first = 0; first < FOLLOWS; first += AT_ONCE) {
            List<String> streams = IntStream.range(first, first + AT_ONCE)
                    .mapToObj(i -> "s" + i)
                    .toList();
            writeToAll(app.writer(), streams, Batch.text("a"));
            // Half of them leave an open stream, and the others see the end.
            List<CompletableFuture<List<String>>> follows = IntStream.range(0, AT_ONCE)
                    .mapToObj(i -> reader.followFlux(streams.get(i), 0)
                            .take(i < AT_ONCE / 2 ? 2 : 3)
                            .map(Chunk::text)
                            .collectList()
                            .toFuture())
                    .toList();
            Waits.until(() -> reader.tails() == AT_ONCE);
            writeToAll(app.writer(), streams.subList(0, AT_ONCE / 2), Batch.text("b"));
            writeToAll(
                    app.writer(),
                    streams.subList(AT_ONCE / 2, AT_ONCE),
                    Batch.text("b").thenComplete());
            assertThat(follows).map(CompletableFuture::join).containsOnly(List.of("a", "b"));
        }

        Object threads = app.node().context().threads();
        Waits.patiently().untilAsserted(() -> {
            assertThat(reader.followers()).isZero();
            assertThat(reader.tails()).isZero();
            assertThat(reader.tailBytes()).isZero();
            assertThat(reader.pageBytes()).isZero();
            assertThat(subscriptions).hasSize(subscribed);
            // What remains is the node's periodic work. The timer's queue is among these.
            @SuppressWarnings("unchecked")
            List<ThreadPoolExecutor> pools = (List<ThreadPoolExecutor>) getField(threads, "pools");
            assertThat(pools.stream().mapToInt(pool -> pool.getQueue().size()).sum())
                    .isLessThan(30);
            Set<?> restingJobs = (Set<?>) getField(threads, "resting");
            assertThat(restingJobs).hasSizeLessThan(10);
            assertThat(pools.stream()
                            .mapToInt(ThreadPoolExecutor::getActiveCount)
                            .sum())
                    .isLessThan(restingJobs.size() + 5);
        });
    }

    private static void writeToAll(StreamWriter writer, List<String> streams, Batch batch) {
        streams.stream()
                .map(stream -> writer.writeAsync(stream, batch))
                .toList()
                .forEach(CompletableFuture::join);
    }
}

package dev.workflowstream;

import static dev.workflowstream.Cluster.texts;
import static dev.workflowstream.testing.Waiters.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.internal.node.Node;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

class HandOverTest {

    private static final StreamOptions HANDING_OVER = StreamOptions.text().handingOverWithin(Duration.ofMinutes(1));

    @RegisterExtension
    final Cluster cluster = new Cluster();

    @Test
    void oneOtherNodeFinishesTheAnswerOfANodeThatShutsDown() {
        AtomicInteger resumed = new AtomicInteger();
        HandOverHandler handler = producer -> {
            resumed.incrementAndGet();
            producer.pipeText(Flux.just("from " + producer.info().nextIndex()));
        };
        List<Node> others = List.of(node(handler), node(handler));
        Node leaving = node(handler);
        CompletionStage<StreamInfo> piped = leaving.writer()
                .produce("s", HANDING_OVER)
                .pipeText(Flux.just("a", "b").concatWith(Flux.never()));
        ChunkCursor follower = others.get(0).reader().follow("s", 0);
        await().until(() -> others.get(0).reader().info("s").orElseThrow().nextIndex() == 2);

        leaving.close();

        assertThat(texts(follower)).containsExactly("a", "b", "from 2");
        assertThat(resumed).hasValue(1);
        assertThat(piped)
                .failsWithin(Duration.ofSeconds(60))
                .withThrowableThat()
                .withMessageContaining("handed over");
    }

    @Test
    void aStreamThatNobodyTakesFails() {
        Node other = node(new HandOverHandler() {
            @Override
            public boolean accepts(StreamInfo stream) {
                return false;
            }

            @Override
            public void resume(StreamProducer producer) {
                producer.complete();
            }
        });
        Node leaving = node();
        leaving.writer()
                .produce("s", StreamOptions.text().handingOverWithin(Duration.ofMillis(300)))
                .pipeText(Flux.never());

        leaving.close();

        assertThatThrownBy(() -> texts(other.reader().follow("s", 0)))
                .hasMessageContainingAll("FAILED", "no other took");
    }

    @Test
    void aHandlerThatThrowsFailsTheStream() {
        Node other = node(producer -> {
            throw new IOException("no model");
        });
        Node leaving = node();
        leaving.writer().produce("s", HANDING_OVER).pipeText(Flux.never());

        leaving.close();

        assertThatThrownBy(() -> texts(other.reader().follow("s", 0))).hasMessageContainingAll("FAILED", "no model");
    }

    @Test
    void anAnswerThatKillsItsNodesIsHandedOverThreeTimes() {
        HandOverHandler deadly = producer -> {
            producer.append("attempt");
            loseProducer();
            producer.pipeText(Flux.never());
        };
        Node node = node(deadly);
        StreamProducer first = node.writer().produce("s", HANDING_OVER);
        first.append("attempt");

        loseProducer();

        assertThatThrownBy(() -> texts(node.reader().follow("s", 0)))
                .hasMessageContainingAll("FAILED", "index 4", "lease");
        assertThatThrownBy(() -> first.append("late")).isInstanceOf(StreamConflictException.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTakeoverThatAFailoverLostIsMadeAgainUnlessTheEarlierProducerHasWrittenSince(boolean hasWritten) {
        CompletableFuture<StreamProducer> taken = new CompletableFuture<>();
        Node taker = node(producer -> {
            producer.append("b");
            taken.complete(producer);
            producer.pipeText(Flux.never());
        });
        Node leaving = node();
        StreamProducer first = leaving.writer().produce("s", HANDING_OVER);
        first.append("a");
        first.pipeText(Flux.never());
        leaving.close();
        StreamProducer second = assertThat(taken).succeedsWithin(PATIENCE).actual();

        cluster.jdbc.execute(cluster.sql("""
                create or replace function {schema}.era() returns bigint language sql stable as 'select 7::bigint';
                update {schema}.stream set producer = 5, lease = '1 day';
                delete from {schema}.stream_segment where first_index >= """) + (hasWritten ? 2 : 1));

        if (hasWritten) {
            assertThatThrownBy(() -> second.append("c")).isInstanceOf(StreamConflictException.class);
        } else {
            second.append("c");
            second.complete();
            assertThat(texts(taker.reader().follow("s", 0))).containsExactly("a", "b", "c");
        }
    }

    /** Leaves the stream with a producer's id that no node renews. */
    private void loseProducer() {
        cluster.jdbc.update(cluster.sql("update {schema}.stream set producer = producer # 1, lease = '200 ms'"));
    }

    private Node node(HandOverHandler... handlers) {
        Node node = cluster.node(settings -> settings.setLeaseTime(Duration.ofSeconds(3)));
        node.serve(List.of(handlers));
        return node;
    }
}

package dev.workflowstream;

import static dev.workflowstream.Cluster.numbers;
import static dev.workflowstream.Cluster.texts;
import static dev.workflowstream.testing.Waiters.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.Cluster.OpenTransaction;
import dev.workflowstream.internal.node.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.TransactionDefinition;
import reactor.core.publisher.Sinks;

/** A caller's transaction holds the row of a stream for a long time. */
class HeldRowTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    final Node node = cluster.node(settings -> settings.setLeaseTime(Duration.ofSeconds(2)));
    final StreamReader reader = node.reader();
    final StreamWriter writer = node.writer();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRetentionForAllStreamsWaitsForItWithoutHoldingUpCommits(boolean commit) throws Exception {
        List.of("before", "held", "after", "given its own")
                .forEach(name -> writer.write(name, Batch.text("a", "b").thenComplete()));
        OpenTransaction transaction = cluster.openTransaction(() -> writer.trim("held", 1));
        OpenTransaction other =
                cluster.openTransaction(() -> writer.applyRetention("given its own", Duration.ofDays(9)));
        Future<Long> stamped = cluster.threads.submit(() -> writer.expireAllEndedStreams(Duration.ofDays(1)));
        cluster.awaitBlockedQuery("apply_retention");

        assertThat(CompletableFuture.runAsync(
                        () -> List.of("before", "after").forEach(name -> writer.trim(name, 1)), cluster.threads))
                .succeedsWithin(PATIENCE);
        transaction.end(commit);
        other.end(commit);

        assertThat(stamped.get()).isEqualTo(commit ? 3 : 4);
        assertThat(cluster.count("{schema}.stream where retained_until = ended_at + interval '24 hours'"))
                .isEqualTo(commit ? 3 : 4);
    }

    @Test
    void aHealthyPipeKeepsItsStreamHoweverTheTransactionEnds() {
        List<Sinks.Many<String>> sources = new ArrayList<>();
        List<CompletionStage<StreamInfo>> pipes = new ArrayList<>();
        for (String stream : numbers(0, 3)) {
            Sinks.Many<String> source = Sinks.many().unicast().onBackpressureBuffer();
            source.tryEmitNext("a").orThrow();
            sources.add(source);
            pipes.add(writer.pipeText(stream, source.asFlux()));
            reader.followFlux(stream, 0).blockFirst(PATIENCE);
        }
        OpenTransaction committed = cluster.openTransaction(() -> writer.trim("0", 1));
        OpenTransaction rolledBack = cluster.openTransaction(() -> writer.trim("1", 1));
        cluster.transaction.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
        OpenTransaction sharing = untilItHolds(() -> writer.trim("2", 0));

        // The reaper has now watched the three for longer than a lease.
        awaitFailure(deadProducer("dead"));
        committed.end(true);
        rolledBack.end(false);
        sharing.end(true);
        sources.forEach(source -> source.tryEmitNext("b"));
        sources.forEach(Sinks.Many::tryEmitComplete);

        assertThat(pipes)
                .allSatisfy(pipe ->
                        assertThat(pipe).succeedsWithin(PATIENCE).returns(StreamState.COMPLETED, StreamInfo::state));
        assertThat(numbers(0, 3))
                .allSatisfy(stream -> assertThat(texts(reader.read(stream, 1))).containsExactly("b"));
    }

    @Test
    void aDeadProducerGainsNoTimeFromIt() {
        String stream = deadProducer("dead");
        long[] before = renewals();
        OpenTransaction transaction = cluster.openTransaction(() -> writer.trim(stream, 1));

        assertThat(renewals()).isEqualTo(before);
        transaction.end(true);

        awaitFailure(stream);
    }

    /** Under REPEATABLE READ, a renewal that comes just after the snapshot fails the transaction. */
    private OpenTransaction untilItHolds(Runnable work) {
        return await().ignoreExceptions().until(() -> cluster.openTransaction(work), opened -> true);
    }

    private String deadProducer(String stream) {
        writer.append(stream, "a");
        cluster.jdbc.update(cluster.sql("update {schema}.stream set producer = 42 where name = ?"), stream);
        return stream;
    }

    private void awaitFailure(String stream) {
        await().until(() -> reader.info(stream).orElseThrow().state() == StreamState.FAILED);
    }

    private long[] renewals() {
        return cluster.jdbc.queryForList(cluster.sql("select unnest({schema}.shards())"), int.class).stream()
                .flatMap(shard -> cluster
                        .jdbc
                        .queryForList(cluster.sql("select renewal from {schema}.list_leases(?)"), long.class, shard)
                        .stream())
                .mapToLong(Long::longValue)
                .toArray();
    }
}

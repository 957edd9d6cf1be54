package dev.workflowstream;

import static dev.workflowstream.Cluster.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.postgres.PostgresStreams;
import dev.workflowstream.testing.TestPostgres;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class TransactionTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    final Node node = cluster.node();
    final StreamReader reader = node.reader();
    final StreamWriter writer = node.writer();

    @ParameterizedTest
    @CsvSource({"true,true", "true,false", "false,true", "false,false"})
    void anOpenTransactionDelaysOnlyItsOwnStreamAndLeavesNoGap(boolean exists, boolean commit) {
        if (exists) {
            writer.create("s", StreamOptions.text());
        }
        ChunkCursor follower = reader.follow("s", 0);
        OpenTransaction a = cluster.openTransaction(() -> writer.append("s", "a"));
        CompletableFuture<WriteResult> b = writer.writeAsync("s", Batch.text("b"));

        assertThat(writer.append("other", "x")).isZero();
        assertThat(b).isNotDone();
        assertThat(follower.poll(Duration.ZERO).chunk()).isEmpty();
        a.end(commit);

        assertThat(b.join().lastIndex()).isEqualTo(commit ? 1 : 0);
        writer.complete("s");
        assertThat(texts(follower)).isEqualTo(commit ? List.of("a", "b") : List.of("b"));
    }

    @Test
    void aTransactionReadsItsOwnWritesAndRollbackLeavesNothing() {
        writer.append("kept", "a");
        cluster.transaction.executeWithoutResult(status -> {
            numbers(0, 20).forEach(text -> writer.append("s", text));
            writer.complete("s");
            writer.delete("kept");

            assertThat(texts(reader.read("s", 0))).isEqualTo(numbers(0, 20));
            assertThat(reader.page("s", -1, 5).state()).isEqualTo(StreamState.COMPLETED);
            assertThat(reader.info("kept")).isEmpty();
            assertThat(cluster.jdbc.queryForObject("show lock_timeout", String.class))
                    .isEqualTo("0");
            status.setRollbackOnly();
        });

        assertThat(reader.info("s")).isEmpty();
        assertThat(reader.info("kept")).isPresent();
    }

    @Test
    void aRefusedWriteLeavesTheTransactionUsable() {
        StreamWriter impatient = cluster.node(
                        settings -> settings.getDeadlines().setAppend(Duration.ofMillis(500)))
                .writer();
        writer.write("ended", Batch.text("a").thenComplete());
        OpenTransaction lock = cluster.openTransaction(() -> writer.append("locked", "a"));

        cluster.transaction.executeWithoutResult(status -> {
            assertThatThrownBy(() -> writer.append("ended", "b")).isInstanceOf(StreamEndedException.class);
            assertThatThrownBy(() -> impatient.append("locked", "b")).hasMessageContaining("deadlines.append");
            assertThat(cluster.jdbc.queryForObject("show lock_timeout", String.class))
                    .isEqualTo("0");
            writer.append("s", "a");
        });

        lock.end(true);
        assertThat(reader.info("s")).isPresent();
    }

    @Test
    void aReadOnlyTransactionCannotWrite() {
        cluster.transaction.setReadOnly(true);

        cluster.transaction.executeWithoutResult(status -> assertThatThrownBy(() -> writer.append("s", "a"))
                .isInstanceOf(StreamException.class)
                .hasMessageContaining("read-only"));

        assertThat(reader.info("s")).isEmpty();
    }

    @Test
    void asyncAppendsDoNotJoinButKeepTheirPlace() {
        cluster.transaction.executeWithoutResult(status -> {
            var unused = writer.writeAsync("s", Batch.text("async"));
            assertThat(writer.append("s", "joined")).isOne();
            status.setRollbackOnly();
        });

        assertThat(texts(reader.read("s", 0))).containsExactly("async");
    }

    @Test
    void aWriteThatCouldOnlyWaitForItsCallerIsRefused() {
        TransactionTemplate inner = new TransactionTemplate(cluster.transactionManager);
        cluster.transaction.executeWithoutResult(status -> {
            writer.append("s", "a");
            for (int propagation : List.of(
                    TransactionDefinition.PROPAGATION_REQUIRES_NEW, TransactionDefinition.PROPAGATION_NOT_SUPPORTED)) {
                inner.setPropagationBehavior(propagation);
                assertThatThrownBy(() -> inner.execute(other -> writer.append("s", "x")))
                        .hasMessageContaining("own caller");
            }
            assertThatThrownBy(() -> writer.produce("s", StreamOptions.text())).hasMessageContaining("own caller");
            assertThatThrownBy(() -> writer.appendAsync("s", bytes("x")).join()).hasMessageContaining("own caller");
            var unused = writer.appendAsync("s", bytes("b"));
            assertThatThrownBy(() -> writer.append("s", "x")).hasMessageContaining("own caller");
        });

        writer.complete("s");
        assertThat(texts(reader.read("s", 0))).containsExactly("a", "b");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void writesAfterTheCommitAreStored(boolean withListener) {
        if (withListener) {
            cluster.transactionManager.addListener(PostgresStreams.transactionListener());
        }
        AtomicLong committedInCallback = new AtomicLong();
        cluster.transaction.executeWithoutResult(status -> {
            writer.append("s", "in");
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    writer.append("s", "after commit");
                    committedInCallback.set(CompletableFuture.supplyAsync(
                                    () -> reader.info("s").orElseThrow().nextIndex(), cluster.threads)
                            .join());
                }

                @Override
                public void afterCompletion(int outcome) {
                    writer.append("s", "after completion");
                }
            });
        });

        assertThat(texts(reader.read("s", 0))).containsExactly("in", "after commit", "after completion");
        assertThat(committedInCallback).hasValue(withListener ? 2 : 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStaleSnapshotCannotOverwriteOrOutliveAStream(boolean ended) {
        writer.append("s", "a");
        cluster.transaction.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);

        assertThatThrownBy(() -> cluster.transaction.executeWithoutResult(status -> {
                    reader.info("s");
                    writer.writeAsync("s", ended ? Batch.text().thenComplete() : Batch.text("b", "c"))
                            .join();
                    writer.append("s", "stale");
                }))
                .isInstanceOf(StreamUnavailableException.class)
                .hasMessageContaining("serialize");

        assertThat(texts(reader.read("s", 0))).doesNotContain("stale");
    }

    @Test
    void aStaleSnapshotCannotEndAStreamShort() {
        writer.append("s", "a");
        cluster.transaction.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);

        assertThatThrownBy(() -> cluster.transaction.executeWithoutResult(status -> {
                    reader.info("s");
                    writer.writeAsync("s", Batch.text("b")).join();
                    writer.complete("s");
                }))
                .hasMessageContaining("serialize");

        assertThat(cluster.transaction.execute(status -> writer.complete("s")).lastIndex())
                .isOne();
    }

    /** JPA flushes there, and so runs entity callbacks. */
    @Test
    void aWriteDuringTheCommitItselfStillJoins() {
        var failing = new JdbcTransactionManager(cluster.pool) {
            @Override
            protected void doCommit(DefaultTransactionStatus status) {
                writer.append("s", "flushed");
                throw new IllegalStateException("a constraint");
            }
        };
        failing.addListener(PostgresStreams.transactionListener());

        assertThatThrownBy(() -> new TransactionTemplate(failing).execute(status -> null))
                .hasMessage("a constraint");

        assertThat(reader.info("s")).isEmpty();
    }

    @Test
    void poolsWithOtherDefaultsWork() throws Exception {
        try (HikariDataSource strict = TestPostgres.pool(4)) {
            strict.setAutoCommit(false);
            strict.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
            List<Node> nodes = List.of(cluster.node(strict, settings -> {}), cluster.node(strict, settings -> {}));

            List<Future<Long>> appends = cluster.threads.invokeAll(IntStream.range(0, 40)
                    .<Callable<Long>>mapToObj(
                            i -> () -> nodes.get(i % 2).writer().append("s", "" + i))
                    .toList());

            for (Future<Long> append : appends) {
                append.get();
            }
            assertThat(texts(nodes.get(0).reader().read("s", 0))).containsExactlyInAnyOrderElementsOf(numbers(0, 40));
            nodes.forEach(Node::close);
        }
    }
}

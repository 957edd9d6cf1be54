package dev.workflowstream.faults;

import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.workflowstream.Batch;
import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.WriteResult;
import dev.workflowstream.testing.CitusCluster;
import dev.workflowstream.testing.OnlyOnCitus;
import dev.workflowstream.testing.TestPostgres;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.integration.jdbc.channel.PostgresSubscribableChannel;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** What can happen only in a cluster. It must be one that {@code scripts/citus} has started. */
@OnlyOnCitus
@ResourceLock(Citus.LOCK)
class CitusTest {

    private static final List<String> RUNS =
            IntStream.range(0, 8).mapToObj(i -> "run-" + i).toList();

    final Nodes nodes = new Nodes();
    final Citus citus = nodes.own(new Citus(nodes.schema));
    final CitusCluster cluster = citus.cluster;
    final int workers = cluster.workers().size();
    final FaultNode one = nodes.app(TestPostgres.url());
    final FaultNode other = nodes.app(TestPostgres.url());

    @AfterEach
    void leaveTheClusterAsItWas() throws Exception {
        nodes.close();
        if (cluster.workers().size() > workers) {
            cluster.removeLastWorker();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void runsSurviveARestartOfEachWorker(boolean crash) throws Exception {
        List<BusyRun> runs = busyRuns();

        for (int worker : cluster.workers()) {
            cluster.restart(worker, crash);
            runs.forEach(BusyRun::awaitProgress);
        }

        runs.forEach(BusyRun::assertWhole);
    }

    @Test
    void runsSurviveACrashOfTheCoordinator() throws Exception {
        List<BusyRun> runs = busyRuns();

        cluster.restart(0, true);
        runs.forEach(BusyRun::awaitProgress);

        runs.forEach(BusyRun::assertWhole);
    }

    @Test
    void whileOneWorkerIsDownTheRunsOnTheOthersGoOn() throws Exception {
        Set<String> ended = ConcurrentHashMap.newKeySet();
        other.context()
                .getBean(PostgresSubscribableChannel.class)
                .subscribe(message -> ended.add(((StreamEndedEvent) message.getPayload()).name()));
        List<BusyRun> runs = busyRuns();
        Map<Boolean, List<BusyRun>> onTheFirst =
                runs.stream().collect(partitioningBy(run -> cluster.workerOf(nodes.schema, run.log) == 1));

        cluster.halt(1);
        try {
            onTheFirst.get(false).forEach(BusyRun::awaitProgress);
            onTheFirst.get(false).forEach(BusyRun::assertWhole);
            Waits.until(() -> onTheFirst.get(false).stream().allMatch(run -> ended.contains(run.log)));
        } finally {
            cluster.restart(1, false);
        }

        onTheFirst.get(true).forEach(BusyRun::assertWhole);
        Waits.until(() -> runs.stream().allMatch(run -> ended.contains(run.log)));
    }

    @Test
    void aLongOutageOfOneWorkerFailsOnlyItsOwnFollowersAndItsWritesWaitForIt() throws Exception {
        FaultNode hasty = nodes.app(TestPostgres.url(), "workflow.stream.deadlines.page=2s");
        RUNS.forEach(run -> one.writer().append(run, "a"));
        Map<Boolean, List<String>> onTheFirst =
                RUNS.stream().collect(partitioningBy(run -> cluster.workerOf(nodes.schema, run) == 1));
        String cutOff = onTheFirst.get(true).get(0);
        StreamProducer healthy = hasty.writer().produce(onTheFirst.get(false).get(0) + "/answer", StreamOptions.text());
        ChunkCursor spared = Waits.atTail(hasty.reader(), healthy.info().name());
        ChunkCursor doomed = Waits.atTail(hasty.reader(), cutOff);
        CompletableFuture<WriteResult> waiting;

        cluster.halt(1);
        try {
            assertThatThrownBy(() -> one.writer().append(cutOff, "first")).isInstanceOf(UnknownOutcomeException.class);
            waiting = one.writer().writeAsync(cutOff, Batch.text("b"));
            assertThatThrownBy(() -> Waits.until(() -> {
                        healthy.append("x");
                        assertThat(Waits.take(spared, 1)).containsExactly("x");
                        return doomed.poll(Duration.ZERO).ended();
                    }))
                    .isInstanceOf(StreamUnavailableException.class)
                    .hasMessageContaining("'" + cutOff + "'");
            healthy.append("y");
            assertThat(Waits.take(spared, 1)).containsExactly("y");
            assertThat(waiting).isNotDone();
        } finally {
            cluster.restart(1, false);
        }

        assertThat(waiting).succeedsWithin(Waits.PATIENCE);
        assertThat(one.reader().read(cutOff, 0).stream().map(Chunk::text)).containsExactly("a", "b");
        healthy.complete();
    }

    @Test
    void runsSurviveAWorkerThatHangsUntilAWriteHasTimedOut() throws Exception {
        FaultNode hasty = nodes.app(TestPostgres.url(), "workflow.stream.deadlines.append=3s");
        List<BusyRun> runs = busyRuns();
        String cutOff = runs.stream()
                .map(run -> run.log)
                .filter(log -> cluster.workerOf(nodes.schema, log) == 1)
                .findFirst()
                .orElseThrow();

        cluster.freeze(1);
        try {
            assertThatThrownBy(() -> hasty.writer()
                            .write(cutOff, Batch.text(Chunks.text(0)).at(0)))
                    .isInstanceOf(UnknownOutcomeException.class);
        } finally {
            cluster.thaw(1);
        }

        runs.forEach(BusyRun::awaitProgress);
        runs.forEach(BusyRun::assertWhole);
    }

    /** The node's deadlines are a day, so whatever waited for the worker that hangs would wait until it is thawed. */
    @Test
    void aWorkerThatHangsDelaysNeitherTheWritesNorTheReadersOfTheOthers() throws Exception {
        String[] patient = {
            "workflow.stream.deadlines.append=1d", "workflow.stream.deadlines.page=1d", "workflow.stream.lease-time=1d"
        };
        FaultNode writing = nodes.app(TestPostgres.url(), patient);
        FaultNode reading = nodes.app(TestPostgres.url(), patient);
        RUNS.forEach(run -> writing.writer().append(run, "a"));
        Map<Boolean, List<String>> onTheFirst =
                RUNS.stream().collect(partitioningBy(run -> cluster.workerOf(nodes.schema, run) == 1));
        Map<String, ChunkCursor> followers =
                RUNS.stream().collect(toMap(run -> run, run -> Waits.atTail(reading.reader(), run)));
        List<CompletableFuture<?>> waiting = new ArrayList<>();

        cluster.freeze(1);
        try {
            for (String run : onTheFirst.get(true)) {
                waiting.add(writing.writer().writeAsync(run, Batch.text("b")));
                waiting.add(reading.reader().followFlux(run, 0).take(2).then().toFuture());
            }
            long slowestWrite = 0;
            long slowestRead = 0;
            for (int round = 1; round <= 50; round++) {
                for (String run : onTheFirst.get(false)) {
                    long began = System.nanoTime();
                    assertThat(writing.writer().writeAsync(run, Batch.text("x")))
                            .succeedsWithin(Waits.PATIENCE);
                    slowestWrite = Math.max(slowestWrite, Waits.since(began).toMillis());
                    assertThat(Waits.take(followers.get(run), 1)).containsExactly("x");
                    assertThat(reading.reader().followFlux(run, -1).next().toFuture())
                            .succeedsWithin(Waits.PATIENCE);
                    slowestRead = Math.max(slowestRead, Waits.since(began).toMillis());
                }
            }
            System.out.printf("Beside a worker that hangs: writes %d ms, reads %d ms%n", slowestWrite, slowestRead);
            assertThat(waiting).noneMatch(CompletableFuture::isDone);
        } finally {
            cluster.thaw(1);
        }

        waiting.forEach(each -> assertThat(each).succeedsWithin(Waits.PATIENCE));
        onTheFirst
                .get(true)
                .forEach(run -> assertThat(Waits.take(followers.get(run), 1)).containsExactly("b"));
    }

    @Test
    void aShardThatIsLockedForAMoveHoldsUpOnlyItsOwnWrites() throws Exception {
        RUNS.forEach(run -> one.writer().append(run, "a"));
        CitusCluster.Shard shard = citus.busiestShard();
        String worker = TestPostgres.url().replace(":" + cluster.port(0), ":" + cluster.port(shard.worker()));
        List<CompletableFuture<WriteResult>> writes;

        try (Connection mover = DriverManager.getConnection(worker);
                Statement statement = mover.createStatement()) {
            statement.execute("begin; select lock_shard_metadata(7, array[" + shard.id() + "]::bigint[])");
            writes = RUNS.stream()
                    .map(run -> one.writer().writeAsync(run, Batch.text("b")))
                    .toList();
            for (String run : RUNS) {
                if (cluster.workerOf(nodes.schema, run) != shard.worker()) {
                    assertThat(one.writer().append(run, "c")).isEqualTo(2);
                }
            }
            assertThat(writes).anyMatch(write -> !write.isDone());
        }

        writes.forEach(write -> assertThat(write).succeedsWithin(Waits.PATIENCE));
    }

    @ParameterizedTest
    @EnumSource
    void runsSurviveTheMoveOfTheirShardToANewWorkerAndBack(Citus.Transfer transfer) throws Exception {
        List<BusyRun> runs = busyRuns();
        CitusCluster.Shard shard = citus.busiestShard();

        int added = cluster.addWorker();
        citus.move(shard, added, transfer);
        long arrived = cluster.chunksByWorker(nodes.schema).get(added);
        runs.forEach(BusyRun::awaitProgress);
        assertThat(arrived).isGreaterThanOrEqualTo(shard.chunks());
        assertThat(cluster.chunksByWorker(nodes.schema).get(added)).isGreaterThan(arrived);

        citus.move(new CitusCluster.Shard(shard.id(), added, arrived), shard.worker(), transfer);
        runs.forEach(BusyRun::awaitProgress);

        runs.forEach(BusyRun::assertWhole);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTransactionOverSeveralWorkersCommitsOrRollsBackOnAll(boolean commit) {
        List<String> streams = RUNS.stream().map(run -> run + "/s").toList();
        streams.forEach(stream -> one.writer().append(stream, "before"));
        assertEveryWorkerHoldsChunks();
        List<ChunkCursor> followers = streams.stream()
                .map(stream -> Waits.atTail(other.reader(), stream))
                .toList();
        citus.sql().execute("create table " + nodes.schema + ".orders (id int)");

        one.context().getBean(TransactionTemplate.class).executeWithoutResult(status -> {
            one.context().getBean(JdbcTemplate.class).execute("insert into " + nodes.schema + ".orders values (1)");
            for (String stream : streams) {
                one.writer().append(stream, "inside");
                one.writer().append(stream + "-new", "inside");
                assertThat(one.reader().read(stream, 0).stream().map(Chunk::text))
                        .containsExactly("before", "inside");
            }
            followers.forEach(
                    each -> assertThat(each.poll(Duration.ofMillis(20)).chunk()).isEmpty());
            if (!commit) {
                status.setRollbackOnly();
            }
        });

        streams.forEach(
                stream -> other.writer().write(stream, Batch.text("after").thenComplete()));
        List<String> expected = commit ? List.of("inside", "after") : List.of("after");
        followers.forEach(each -> assertThat(each.stream().map(Chunk::text)).isEqualTo(expected));
        assertThat(streams)
                .allMatch(stream -> other.reader().info(stream + "-new").isPresent() == commit);
        assertThat(citus.sql().queryForObject("select count(*) from " + nodes.schema + ".orders", int.class))
                .isEqualTo(commit ? 1 : 0);
    }

    @Test
    void aCommitThatFailsOnTheCoordinatorKeepsNoChunkOnItsOnlyWorker() {
        String orders = nodes.schema + ".orders";
        String readAndInsert = "insert into %s select count(*) from %1$s".formatted(orders);
        citus.sql().execute("create table " + orders + " (id int)");
        TransactionTemplate serializable =
                new TransactionTemplate(one.context().getBean(PlatformTransactionManager.class));
        serializable.setIsolationLevel(TransactionDefinition.ISOLATION_SERIALIZABLE);
        AtomicBoolean reachedTheCommit = new AtomicBoolean();

        assertThatThrownBy(() -> serializable.executeWithoutResult(status -> {
                    one.context().getBean(JdbcTemplate.class).execute(readAndInsert);
                    one.writer().append("order", "placed");
                    citus.sql().execute("begin isolation level serializable; " + readAndInsert + "; commit");
                    reachedTheCommit.set(true);
                }))
                .hasStackTraceContaining("could not serialize");

        assertThat(reachedTheCommit).isTrue();
        assertThat(other.reader().info("order")).isEmpty();
    }

    private List<BusyRun> busyRuns() {
        List<BusyRun> runs =
                RUNS.stream().map(run -> new BusyRun(run, one, other)).toList();
        runs.forEach(BusyRun::awaitProgress);
        assertEveryWorkerHoldsChunks();
        return runs;
    }

    private void assertEveryWorkerHoldsChunks() {
        assertThat(cluster.chunksByWorker(nodes.schema)).hasSizeGreaterThan(1).doesNotContainValue(0L);
    }
}

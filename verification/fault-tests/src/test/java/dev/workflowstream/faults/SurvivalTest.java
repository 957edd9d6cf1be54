package dev.workflowstream.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.testing.FaultProxy;
import dev.workflowstream.testing.NotOnCitus;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** Running answers, while the database fails. One node pipes them; another follows them and watches their leases. */
@Order(2)
@NotOnCitus("It starts its own server")
class SurvivalTest {

    private static final int MANY = 200;
    private static final int FEW = 20;
    private static final String SHORT_LEASE = "workflow.stream.lease-time=4s";

    @AutoClose
    final Nodes nodes = new Nodes();

    Server primary;
    FaultProxy replication;
    FaultNode producing;
    FaultNode following;

    @BeforeEach
    void startPrimary() throws IOException {
        primary = nodes.own(Server.started());
        replication = nodes.proxy(primary.port());
    }

    @Test
    void answersSurviveARestartACrashAndTerminatedBackends() throws Exception {
        Answers answers = start(Server.url(primary.port()), MANY);

        primary.stop();
        primary.start();
        answers.awaitTokens(10);
        primary.crash();
        primary.start();
        for (int i = 0; i < 10; i++) {
            answers.awaitTokens(5);
            primary.sql()
                    .queryForList(
                            "select pg_terminate_backend(pid) from pg_stat_activity where query like '%append_segments(%' and pid <> pg_backend_pid()");
        }

        answers.assertWhole(following.reader());
    }

    @Test
    @Tag("extended")
    void answersSurviveAFailoverThatLosesTheirLastSecond() throws Exception {
        Server replica = nodes.own(primary.replicate(replication.port()));
        FaultProxy address = nodes.proxy(primary.port());
        Answers running = start(Server.url(address.port()), MANY);
        Answers endedMeanwhile = answers("ended", FEW);
        replica.awaitReplayOf(primary);

        replication.swallow();
        Answers begunMeanwhile = answers("begun", FEW);
        Answers whollyLost = answers("lost", FEW);
        running.awaitTokens(50);
        endedMeanwhile.end();
        whollyLost.end();
        String chunks = "select sum(next_index) from " + nodes.schema + ".stream_head";
        assertThat(primary.sql().queryForObject(chunks, long.class)
                        - replica.sql().queryForObject(chunks, long.class))
                .isGreaterThan(MANY * 25);
        primary.crash();
        replica.promote();
        address.routeTo(replica.port());

        running.awaitTokens(10);
        List.of(running, endedMeanwhile, begunMeanwhile, whollyLost)
                .forEach(each -> each.assertWhole(following.reader()));
        assertThat(following.reader().list("answer", MANY))
                .extracting(StreamInfo::era)
                .containsOnly(StreamPosition.FIRST_ERA);
    }

    @Test
    @Tag("extended")
    void aProducerThatNoLongerHasWhatWasLostFailsAndADeletedStreamStaysDeleted() throws Exception {
        Server replica = nodes.own(primary.replicate(replication.port()));
        FaultProxy address = nodes.proxy(primary.port());
        FaultNode app = nodes.app(Server.url(address.port()), "workflow.stream.memory.producers=64KB");
        StreamProducer producer = app.writer().produce("s", StreamOptions.text());
        producer.append("kept");
        app.writer()
                .pipeText("deleted", Flux.just("secret"))
                .toCompletableFuture()
                .join();
        app.writer().delete("deleted");
        replica.awaitReplayOf(primary);

        replication.swallow();
        Chunks.texts(0, 200).forEach(producer::append);
        primary.crash();
        replica.promote();
        address.routeTo(replica.port());

        var unused = catchThrowable(producer::complete);
        Waits.until(() -> app.reader().info("s").orElseThrow().state() != StreamState.OPEN);
        assertThat(app.reader().info("s").orElseThrow())
                .returns(StreamState.FAILED, StreamInfo::state)
                .returns(1L, StreamInfo::nextIndex)
                .extracting(StreamInfo::reason)
                .asString()
                .contains("lost its chunks from index 1");
        Waits.until(() -> app.node().producers().bytesHeld() < 2048);
        assertThat(app.reader().info("deleted")).isEmpty();
    }

    @Test
    @Tag("extended")
    void answersFollowAPromotionWhenTheirServerIsDemotedToReadOnly() throws Exception {
        Server replica = nodes.own(primary.replicate(replication.port()));
        Answers answers = start(
                Server.url(primary.port()).replace("/postgres?", ",127.0.0.1:" + replica.port() + "/postgres?")
                        + "&targetServerType=primary&hostRecheckSeconds=0",
                FEW,
                "workflow.stream.deadlines.append=3s");

        primary.sql().execute("alter system set default_transaction_read_only = on");
        primary.sql().execute("select pg_reload_conf()");
        Waits.until(() ->
                catchThrowable(() -> producing.writer().append("plain", "a")) instanceof StreamUnavailableException);
        replica.promote();

        answers.awaitTokens(10).assertWhole(following.reader());
        assertThat(replica.sql()
                        .queryForObject(
                                "select count(*) from " + nodes.schema + ".stream where state = 'COMPLETED'",
                                int.class))
                .isEqualTo(FEW);
    }

    /** A trigger stands in for the disk, and gives the error that PostgreSQL would. */
    @ParameterizedTest
    @ValueSource(strings = {"raise disk_full", "perform pg_sleep(60)"})
    @Tag("extended")
    void answersOutlastAFullDiskAndStatementTimeouts(String trouble) {
        Answers answers = start(Server.url(primary.port()) + "&options=-c%20statement_timeout=1500", FEW, SHORT_LEASE);

        primary.sql().execute("""
                create function trouble() returns trigger language plpgsql as 'begin %s; end';
                create trigger trouble before insert on %2$s.stream_segment execute function trouble();
                create trigger trouble before update on %2$s.stream execute function trouble()""".formatted(trouble, nodes.schema));
        answers.awaitTokens(250);
        primary.sql()
                .execute(
                        "create or replace function trouble() returns trigger language plpgsql as 'begin return null; end'");

        answers.awaitTokens(10).assertWhole(following.reader());
    }

    /** These functions take the place of the server's clock in every statement of ours. */
    @Test
    @Tag("extended")
    void aStepOfTheDatabasesClockCostsNoLease() {
        primary.sql().execute("""
                create table step as select interval '0' as size;
                create function statement_timestamp() returns timestamptz language sql stable
                    as 'select pg_catalog.statement_timestamp() + size from step';
                create function clock_timestamp() returns timestamptz language sql
                    as 'select pg_catalog.clock_timestamp() + size from step'""");
        Answers answers = start(Server.url(primary.port()) + "&currentSchema=public,pg_catalog", FEW, SHORT_LEASE);

        primary.sql().update("update step set size = '30 s'");
        assertThat(producing.writer().create("later", StreamOptions.text()).createdAt())
                .isNotNull();
        Waits.until(() -> primary.sql()
                .queryForObject(
                        "select count(*) > 0 from " + nodes.schema
                                + ".stream where renewed_at > now() + interval '20 s'",
                        boolean.class));
        answers.awaitTokens(200);
        primary.sql().update("update step set size = '-30 s'");

        answers.awaitTokens(200).assertWhole(following.reader());
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aPipeGivesUpAfterTheOutageDeadlineAndItsStreamFails(CapturedOutput output) throws Exception {
        FaultNode app = nodes.app(
                Server.url(primary.port()),
                "workflow.stream.lease-time=1s",
                "workflow.stream.deadlines.outage=500ms",
                "workflow.stream.deadlines.append=1s");
        Sinks.Many<String> source = Sinks.many().unicast().onBackpressureBuffer();
        CompletionStage<StreamInfo> piped = app.writer().pipeText("s", source.asFlux());

        primary.crash();
        source.tryEmitNext("a").orThrow();

        assertThat(piped).failsWithin(Waits.PATIENCE).withThrowableThat().withMessageContaining("deadlines.outage");
        assertThat(source.currentSubscriberCount()).isZero();
        Waits.until(() -> output.getAll().contains("The database is not taking writes"));
        primary.start();
        Waits.patiently()
                .ignoreException(StreamUnavailableException.class)
                .until(() -> app.reader().info("s").orElseThrow().state() == StreamState.FAILED);
    }

    private Answers start(String url, int count, String... properties) {
        producing = nodes.app(url, properties);
        following = nodes.app(url, properties);
        return answers("answer", count);
    }

    private Answers answers(String run, int count) {
        return new Answers(run, count, producing.writer(), following.reader()).awaitTokens(10);
    }
}

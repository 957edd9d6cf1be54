package dev.workflowstream.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.workflowstream.Batch;
import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.chat.ChatAnswers;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.Part;
import dev.workflowstream.testing.FaultProxy;
import dev.workflowstream.testing.NotOnCitus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Sinks;

/**
 * A commit whose wait for the standby is cancelled succeeds, although only the primary has it. No writer may be told
 * that it is stored.
 */
@NotOnCitus("It starts its own server")
class SynchronousStandbyTest {
    private static final String SHORT_DEADLINE = "workflow.stream.deadlines.append=1s";

    @AutoClose
    final Nodes nodes = new Nodes();

    Server primary;
    Server standby;
    FaultProxy address;

    @BeforeEach
    void startServers() throws IOException {
        primary = nodes.own(Server.started());
        standby = nodes.own(primary.replicate(primary.port()));
        address = nodes.proxy(primary.port());
        primary.requireStandby();
    }

    @Test
    @Tag("extended")
    void answersAreNotAcknowledgedWithoutTheStandbyAndAreWholeAfterItsPromotion() throws Exception {
        FaultNode app = nodes.app(Server.url(address.port()), SHORT_DEADLINE);
        Sinks.Many<String> source = Sinks.many().unicast().onBackpressureBuffer();
        CompletableFuture<StreamInfo> piped =
                app.writer().pipeText("pipe", source.asFlux()).toCompletableFuture();
        StreamProducer producer = app.writer().produce("producer", StreamOptions.text());
        StreamProducer ending = app.writer().produce("ending", StreamOptions.text());
        ChunkCursor elsewhere = nodes.plain(Server.url(address.port())).reader().follow("pipe", 0);

        standby.stop();
        source.tryEmitNext("a").orThrow();
        source.tryEmitComplete().orThrow();
        CompletableFuture<Long> appended = producer.appendAsync("a");

        assertThat(Waits.take(elsewhere, 1))
                .as("a follower sees what only the primary has")
                .containsExactly("a");
        assertThatThrownBy(ending::complete).isInstanceOf(UnknownOutcomeException.class);
        awaitCancelledCommits(4);
        assertThat(List.of(piped, appended)).noneMatch(CompletableFuture::isDone);

        primary.crash();
        standby.start();
        standby.promote();
        address.routeTo(standby.port());

        assertThat(piped).succeedsWithin(Waits.PATIENCE).returns(StreamState.COMPLETED, StreamInfo::state);
        assertThat(appended).succeedsWithin(Waits.PATIENCE).isEqualTo(0L);
        assertThat(List.of("pipe", "producer"))
                .allSatisfy(stream -> assertThat(app.reader().read(stream, 0).stream())
                        .map(Chunk::text)
                        .containsExactly("a"));
        assertThat(Waits.ends(elsewhere)).isTrue();
    }

    @Test
    @Tag("extended")
    void aTransactionalToolWhoseCommitTheStandbyLacksRunsAgainAfterItsPromotion(@TempDir Path folder) throws Exception {
        Path journal = Files.createFile(folder.resolve("journal"));
        primary.sql().execute(ScriptedTools.TABLE);
        FaultNode app = nodes.app(Server.url(address.port()), ScriptedChat.ENABLED, "faults.journal=" + journal);
        var order = new ScriptedTools.Order("q", ScriptedTools.TRANSACTIONAL, false, 0);
        try (Connection blocker = DriverManager.getConnection(Server.url(primary.port()));
                Statement lock = blocker.createStatement()) {
            blocker.setAutoCommit(false);
            lock.execute("lock table payment");
            ChatMessage question = ChatMessage.user("q", new Script("user", 2, false).question());
            app.context()
                    .getBean(ChatAnswers.class)
                    .ask("chat", question.by(ChatUser.named("user")), Map.of("order", order));
            Waits.until(() -> !ScriptedTools.runs(journal).isEmpty());
            standby.stop();
        }
        Waits.until(() -> {
            primary.sql().execute("select pg_cancel_backend(pid) from pg_stat_activity where wait_event = 'SyncRep'");
            return payments(primary) == 1;
        });

        primary.crash();
        standby.start();
        standby.promote();
        address.routeTo(standby.port());

        ChatHistory history = app.context().getBean(ChatHistory.class);
        Waits.until(() -> history.latest("chat", 1).get(0).state() == StreamState.COMPLETED);
        assertThat(history.latest("chat", 1).get(0).parts(Part.ToolResult.class))
                .containsExactly(Part.ToolResult.of("call", "paid"));
        assertThat(payments(standby)).isEqualTo(1);
    }

    private static int payments(Server server) {
        return server.sql().queryForList("select 1 from payment").size();
    }

    @Test
    @Tag("extended")
    void neitherAWriteNorItsRepeatIsAcknowledgedUntilTheStandbyIsBack() throws Exception {
        FaultNode app = nodes.app(Server.url(address.port()), SHORT_DEADLINE);
        StreamWriter patient = nodes.plain(Server.url(address.port())).writer();
        List.of("ended", "deleted", "run/deleted").forEach(stream -> patient.append(stream, "a"));
        Batch batch = Batch.text("a").at(0);
        List<Runnable> writes = List.of(
                () -> patient.write("at", batch),
                () -> patient.write("sent", Batch.text("a").sentBy("worker", 0, 0)),
                () -> patient.create("created", StreamOptions.text()),
                () -> patient.complete("ended"),
                () -> patient.delete("deleted"),
                () -> patient.deleteRun("run"));

        standby.stop();

        assertThatThrownBy(() -> app.context()
                        .getBean(ChatHistory.class)
                        .append("chat", null, List.of(ChatMessage.user("question", "a"))))
                .isInstanceOf(UnknownOutcomeException.class);
        for (Runnable write : writes) {
            for (String attempt : List.of("the write", "its repeat")) {
                CompletableFuture<Void> result = CompletableFuture.runAsync(write, task -> new Thread(task).start());
                Waits.until(() -> !primary.cancelWaitingCommits() && result.isDone());
                assertThatThrownBy(result::join, attempt).hasCauseInstanceOf(UnknownOutcomeException.class);
            }
        }

        standby.start();
        assertThat(patient.write("at", batch).repeated()).isTrue();
        primary.crash();
        standby.promote();
        assertThat(nodes.plain(Server.url(standby.port())).reader().read("at", 0).stream())
                .map(Chunk::text)
                .containsExactly("a");
    }

    /** A connection whose statement the node has cancelled is never used again, so each commit has its own. */
    private void awaitCancelledCommits(int count) {
        Set<Integer> backends = new HashSet<>();
        Waits.until(() -> {
            backends.addAll(primary.sql()
                    .queryForList(
                            "select pid from pg_stat_activity where wait_event = 'SyncRep' and query like '%run_commands%'",
                            Integer.class));
            return backends.size() > count;
        });
    }
}

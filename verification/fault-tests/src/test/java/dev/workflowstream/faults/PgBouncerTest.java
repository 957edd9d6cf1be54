package dev.workflowstream.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.internal.storage.Sql;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.NotOnCitus;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.transaction.support.TransactionTemplate;

/** In transaction mode. Versions before 1.21 cannot carry named statements, hence {@code prepareThreshold=0}. */
@Tag("extended")
@NotOnCitus("It starts its own server")
class PgBouncerTest {

    @AutoClose
    final Nodes nodes = new Nodes();

    String pooled;

    @BeforeEach
    void startPgBouncer(@TempDir Path directory) throws IOException {
        pooled = Server.url(
                        nodes.own(Program.pgBouncer(directory, Server.shared())).port()) + "&prepareThreshold=0";
    }

    @Test
    void everythingArrivesByPollingWithOneWarning() {
        FaultNode app = nodes.app(pooled);
        Waits.until(() -> !app.warnings().isEmpty());

        assertEveryKindOfWriteReaches(app);

        // Long enough for the listener to have tried twice more.
        Waits.patiently().during(Duration.ofSeconds(6)).until(() -> !app.node().isPushed());
        assertThat(app.warnings()).singleElement().asString().contains("PgBouncer", "workflow.stream.listener.url");
    }

    @Test
    void aDirectListenerUrlRestoresPush() {
        FaultNode app = nodes.app(pooled, App.NO_POLLING, "workflow.stream.listener.url=" + Server.url(Server.shared()))
                .awaitPush();

        assertEveryKindOfWriteReaches(app);

        assertThat(app.warnings()).isEmpty();
    }

    /** A pooler hands each transaction to any of its server connections, which here take turns. */
    @Test
    void installingTheSchemaLeavesEverySearchPathAsItWas() throws SQLException {
        assertThat(searchPaths(19)).containsOnly("\"$user\", public");

        nodes.plain(pooled).close();

        assertThat(searchPaths(20)).containsOnly("\"$user\", public");
    }

    /** Of so many server connections, each held by an open transaction. */
    private List<String> searchPaths(int count) throws SQLException {
        if (count == 0) {
            return List.of();
        }
        try (Connection connection = DriverManager.getConnection(pooled)) {
            connection.setAutoCommit(false);
            List<String> paths = Sql.query(connection, "show search_path", (row, n) -> row.getString(1));
            paths.addAll(searchPaths(count - 1));
            connection.commit();
            return paths;
        }
    }

    private void assertEveryKindOfWriteReaches(FaultNode app) {
        FaultNode other = nodes.app(pooled);
        TransactionTemplate transactions = other.context().getBean(TransactionTemplate.class);
        other.writer().create("plain", StreamOptions.text());
        try (StreamProducer producer = other.writer().produce("produced", StreamOptions.text())) {
            ChunkCursor produced = Waits.atTail(app.reader(), "produced");
            ChunkCursor plain = Waits.atTail(app.reader(), "plain");
            for (int round = 0; round < 10; round++) {
                List<String> texts = Chunks.texts(2L * round, 2);
                producer.append(texts.get(0));
                other.writer().append("plain", texts.get(0));
                transactions.executeWithoutResult(status -> other.writer().append("plain", texts.get(1)));
                assertThat(Waits.take(produced, 1)).containsExactly(texts.get(0));
                assertThat(Waits.take(plain, 2)).isEqualTo(texts);
            }
            producer.complete();
            assertThat(Waits.ends(produced)).isTrue();
        }
        assertThat(Waits.take(app.reader().read("plain", 0), 20)).isEqualTo(Chunks.texts(0, 20));
    }
}

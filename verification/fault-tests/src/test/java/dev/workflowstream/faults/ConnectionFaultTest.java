package dev.workflowstream.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.internal.connections.DirectConnections;
import dev.workflowstream.internal.storage.Database;
import dev.workflowstream.internal.storage.Sql;
import dev.workflowstream.internal.storage.SqlStates;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Threads;
import dev.workflowstream.testing.FaultProxy;
import dev.workflowstream.testing.NotOnCitus;
import dev.workflowstream.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.function.ThrowingSupplier;

/** What becomes of one statement, and of its connection, when the server or the network lets it down. */
@NotOnCitus("It starts its own server")
class ConnectionFaultTest {

    private static final Duration LIMIT = Duration.ofMillis(600);

    @AutoClose
    final Nodes nodes = new Nodes();

    final JdbcTemplate server = Server.sql(Server.shared());
    final FaultProxy proxy = nodes.proxy(Server.shared());
    final String endless = "select pg_sleep(120) as " + nodes.schema;

    @ParameterizedTest
    @CsvSource({"FATAL, XX000", "SCHWERWIEGEND, 42000", "ERROR, 22000"})
    void anErrorThatAPoolerSendsBeforeItCutsTheConnectionLeavesTheOutcomeUnknown(String severity, String state)
            throws SQLException {
        Database database = database(proxy.port());
        server.execute("create table " + nodes.schema + " (n int)");
        var unused = proxy.cutWithError("insert into", severity, state);

        SQLException error = failure(database, Waits.PATIENCE, "insert into " + nodes.schema + " values (1)");

        assertThat(server.queryForList("select n from " + nodes.schema)).hasSize(1);
        assertThat(SqlStates.isOutcomeUnknown(error)).as("%s", error).isTrue();
    }

    @Test
    void aStatementThatTimesOutIsCancelledOnTheServer() throws SQLException {
        SQLException error = failure(database(Server.shared()), LIMIT, endless);

        assertThat(SqlStates.isOutcomeUnknown(error)).isTrue();
        awaitItsEnd();
    }

    @Test
    void everyAttemptOfARepeatedStatementIsCancelledOnTheServer() throws SQLException {
        Database database = database(Server.shared());

        assertThatThrownBy(() -> database.retrying(
                        Deadline.after(LIMIT), () -> true, connection -> Sql.execute(connection, endless)))
                .isInstanceOf(SQLException.class);

        awaitItsEnd();
    }

    @Test
    @Tag("extended")
    void aStatementThatTimesOutBehindPgBouncerIsCancelledOnTheServer(@TempDir Path directory) throws Exception {
        Database database = database(
                nodes.own(Program.pgBouncer(directory, Server.shared())).port());

        assertThat(SqlStates.isOutcomeUnknown(failure(database, LIMIT, endless)))
                .isTrue();

        awaitItsEnd();
    }

    @Test
    @Tag("extended")
    void aCancelThatGetsNoAnswerDoesNotHoldUpTheCaller() throws SQLException {
        Database database = database(proxy.port());
        nodes.own(proxy);
        long began = System.nanoTime();

        assertThatThrownBy(() -> database.call(LIMIT, connection -> {
                    proxy.swallow();
                    return Sql.execute(connection, endless);
                }))
                .isInstanceOf(SQLException.class);

        assertThat(Waits.since(began)).isLessThan(Waits.PATIENCE);
        Waits.until(() -> proxy.accepted() > 1);
    }

    /** Left to itself, HikariCP would pause for 2.5 s after the ninth refusal, and for 5 s after each later one. */
    @Test
    @Tag("extended")
    void theReserveKeepsKnockingWhileItsCallerWaits() throws IOException {
        DirectConnections direct =
                nodes.own(DirectConnections.behind(nodes.own(TestPostgres.pool(Server.url(proxy.port()), 1))));
        FaultProxy gone = nodes.proxy(Server.shared());
        gone.close();
        proxy.routeTo(gone.port());
        CompletableFuture<Connection> connection = CompletableFuture.supplyAsync(
                ThrowingSupplier.of(() -> direct.reserve().getConnection()), task -> new Thread(task).start());

        Waits.patiently().atMost(Duration.ofSeconds(12)).until(() -> proxy.accepted() >= 13);
        proxy.routeTo(Server.shared());

        assertThat(connection).succeedsWithin(Duration.ofSeconds(4));
    }

    @Test
    void aListenerThatIsBackAfterAShortOutageHasWarnedOfNothing() {
        FaultNode app = nodes.app(
                        Server.url(Server.shared()), "workflow.stream.listener.url=" + Server.url(proxy.port()))
                .awaitPush();
        FaultProxy gone = nodes.proxy(Server.shared());
        gone.close();
        int before = proxy.accepted();

        proxy.routeTo(gone.port());
        proxy.cutAll();
        Waits.until(() -> proxy.accepted() >= before + 2);
        proxy.routeTo(Server.shared());

        assertThat(app.awaitPush().warnings()).isEmpty();
    }

    @Test
    @Tag("extended")
    void aListenerThatStaysCutOffWarnsOnce() {
        proxy.close();
        FaultNode app =
                nodes.app(Server.url(Server.shared()), "workflow.stream.listener.url=" + Server.url(proxy.port()));

        Waits.until(() -> !app.warnings().isEmpty());

        assertThat(app.warnings()).singleElement().asString().contains("refused");
    }

    /** Its driver would wait ten minutes for a cancel to be taken. */
    private Database database(int port) throws SQLException {
        HikariDataSource pool =
                nodes.own(TestPostgres.pool(Server.url(port) + "&prepareThreshold=0&cancelSignalTimeout=600", 1));
        pool.setMinimumIdle(1);
        pool.getConnection().close();
        return new Database(() -> pool, nodes.own(new Threads()));
    }

    private static SQLException failure(Database database, Duration limit, String sql) {
        return catchThrowableOfType(
                SQLException.class, () -> database.call(limit, connection -> Sql.execute(connection, sql)));
    }

    private void awaitItsEnd() {
        Waits.until(() -> 0
                == server.queryForObject(
                        "select count(*) from pg_stat_activity where state = 'active' and query = ?",
                        int.class,
                        endless));
    }
}

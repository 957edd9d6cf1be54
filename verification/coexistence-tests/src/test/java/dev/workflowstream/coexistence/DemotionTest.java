package dev.workflowstream.coexistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.Batch;
import dev.workflowstream.Chunk;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.internal.connections.DirectConnections;
import dev.workflowstream.internal.storage.Database;
import dev.workflowstream.internal.storage.Sql;
import dev.workflowstream.internal.storage.SqlStates;
import dev.workflowstream.postgres.PostgresStreams;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A connection that can only read, as to a demoted server, while a new one could write. */
@ExtendWith(OutputCaptureExtension.class)
@Isolated("It checks that a warning is not logged")
class DemotionTest {

    private static final Duration LIMIT = Duration.ofSeconds(30);
    private static final String DEMOTE = "set default_transaction_read_only = on";
    private static final Database.Work<Boolean> WRITE = connection -> Sql.execute(connection, "create table t ()");

    @AutoClose
    final Site site = new Site();

    @AutoClose
    final Threads threads = new Threads();

    @ParameterizedTest
    @ValueSource(
            classes = {HikariDataSource.class, BasicDataSource.class, org.apache.tomcat.jdbc.pool.DataSource.class})
    void thePoolLosesTheConnectionEvenIfItsBorrowerCatchesTheError(
            Class<? extends DataSource> kind, CapturedOutput output) throws Exception {
        DataSource pool = poolOfOne(kind);
        try (DirectConnections direct = DirectConnections.behind(pool)) {
            Database database = new Database(direct, threads);
            new JdbcTemplate(pool).execute(DEMOTE);

            SQLException refusal = database.borrow(
                    Deadline.after(LIMIT),
                    connection -> catchThrowableOfType(
                            SQLException.class, () -> database.within(Deadline.after(LIMIT), connection, WRITE)));

            assertThat(SqlStates.isTransient(refusal)).isTrue();
            assertThat(SqlStates.isOutcomeUnknown(refusal)).isFalse();
            new JdbcTemplate(pool).execute("create table t ()");
            assertThat(output.getAll()).doesNotContain("marked as broken");
        } finally {
            kind.getMethod("close").invoke(pool);
        }
    }

    @Test
    void theReserveLosesTheConnectionToo(CapturedOutput output) throws Exception {
        try (HikariDataSource pool = poolOfOne(HikariDataSource.class);
                DirectConnections direct = DirectConnections.behind(pool);
                Connection held = pool.getConnection()) {
            Database database = new Database(direct, threads);
            new JdbcTemplate(direct.reserve()).execute(DEMOTE);

            assertThatThrownBy(() -> database.borrow(Deadline.after(LIMIT), WRITE))
                    .hasMessageContaining("read-only");
            database.call(LIMIT, WRITE);

            assertThat(site.tablesIn("public")).containsExactly("t");
            assertThat(held.isValid(5)).isTrue();
            assertThat(output.getAll()).doesNotContain("marked as broken");
        }
    }

    @Test
    void aTransactionLosesTheConnectionOnceItHasRolledBack() {
        try (HikariDataSource pool = poolOfOne(HikariDataSource.class)) {
            PostgresStreams.start(site.superuser).close();
            JdbcTemplate jdbc = new JdbcTemplate(pool);
            TransactionTemplate transaction = new TransactionTemplate(new JdbcTransactionManager(pool));
            try (PostgresStreams streams = PostgresStreams.start(pool)) {
                int[] backend = new int[1];

                assertThatThrownBy(() -> transaction.executeWithoutResult(status -> {
                            backend[0] = jdbc.queryForObject("select pg_backend_pid()", int.class);
                            jdbc.execute("set transaction read only");
                            streams.writer().append("s", "a");
                        }))
                        .isInstanceOf(StreamUnavailableException.class);

                assertThat(jdbc.queryForObject("select pg_backend_pid()", int.class))
                        .isNotEqualTo(backend[0]);
            }
        }
    }

    @Test
    void aStreamWithAnIdleExpiryIsReadThoughItCannotBeRenewed() {
        try (PostgresStreams before = PostgresStreams.start(site.superuser)) {
            before.writer()
                    .write("s", Batch.text("a").creating(StreamOptions.text().expiringWhenIdle(Duration.ofHours(1))));
        }
        site.dba.execute("update workflow_stream.stream set expires_at = now() + interval '10 minutes'");
        site.dba.execute("alter database " + site.database + " " + DEMOTE);

        try (PostgresStreams streams = PostgresStreams.start(site.superuser)) {
            assertThat(streams.reader().read("s", 0).stream().map(Chunk::text)).containsExactly("a");
            assertThat(streams.reader().page("s", 0, 1).chunks()).hasSize(1);
        }
    }

    private <T extends DataSource> T poolOfOne(Class<T> kind) {
        T pool = DataSourceBuilder.create()
                .type(kind)
                .url(site.url())
                .username(site.superuser.getUser())
                .password(site.superuser.getPassword())
                .build();
        if (pool instanceof HikariDataSource hikari) {
            hikari.setMaximumPoolSize(1);
        } else if (pool instanceof BasicDataSource dbcp) {
            dbcp.setMaxTotal(1);
        } else if (pool instanceof org.apache.tomcat.jdbc.pool.DataSource tomcat) {
            tomcat.setInitialSize(1);
            tomcat.setMinIdle(1);
            tomcat.setMaxIdle(1);
            tomcat.setMaxActive(1);
        }
        return pool;
    }
}

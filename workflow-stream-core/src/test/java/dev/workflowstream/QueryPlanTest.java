package dev.workflowstream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.internal.node.Node;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Database;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.ReadStore;
import dev.workflowstream.internal.storage.RunStore;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.storage.Sql;
import dev.workflowstream.internal.storage.UpkeepStore;
import dev.workflowstream.internal.storage.WriteStore;
import dev.workflowstream.internal.writing.Commands;
import dev.workflowstream.testing.NotOnCitus;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each hot statement touches a few blocks of large tables, though its plan was cached while they were empty. The
 * statements run in functions, where EXPLAIN cannot see, so this counts what they read.
 */
@NotOnCitus("It counts the blocks that one server reads")
@Isolated("Another test's open transaction would keep dead rows in the blocks that it counts")
class QueryPlanTest {

    private static final String FILL = """
            insert into {schema}.stream (id, name, run, media_type, kind, state, ended_at)
            select (select max(id) from {schema}.stream) + i, 'crowd/' || i, 'crowd', 'text/plain', 1, case when i % 2 = 0 then 'OPEN' else 'COMPLETED' end,
                   case when i % 2 = 1 then now() end
            from generate_series(1, 40000) i;
            insert into {schema}.stream (id, name, run, media_type, kind, state)
            select (select max(id) from {schema}.stream) + i, 'ended/' || i, 'ended', 'text/plain', 1, 'COMPLETED'
            from generate_series(1, 20000) i;
            insert into {schema}.stream_segment
            select g.stream_id, i, i + 1, now(), 1, 1, g.data
            from {schema}.stream_segment g, generate_series(1, 40000) i
            where g.stream_id = (select id from {schema}.stream where name = 'old/long')""";

    @RegisterExtension
    final Cluster cluster = new Cluster();

    @ParameterizedTest
    @ValueSource(strings = {"never", "empty", "with one stream"})
    void hotStatementsDoNotGrowWithTheTables(String analyzed) throws SQLException {
        Node node = cluster.node(settings -> settings.setRetention(Duration.ofDays(1)));
        if (analyzed.equals("with one stream")) {
            node.writer().append("old/long", "x");
        }
        node.close();
        cluster.jdbc.execute(
                cluster.sql(
                        "alter table {schema}.stream set (autovacuum_enabled = off); alter table {schema}.stream_segment set (autovacuum_enabled = off)"));
        if (!analyzed.equals("never")) {
            cluster.jdbc.execute(
                    cluster.sql("vacuum analyze {schema}.stream, {schema}.stream_segment, {schema}.stream_sender"));
        }
        Map<String, Database.Work<?>> statements = statements(node.context());

        try (Connection connection = cluster.pool.getConnection()) {
            connection.setAutoCommit(false);
            for (int i = 0; i < 8; i++) {
                write(node.sql(), connection, "old/long", Batch.text("x"));
                for (Database.Work<?> statement : statements.values()) {
                    statement.on(connection);
                }
                connection.rollback();
            }
            if (!analyzed.equals("with one stream")) {
                write(node.sql(), connection, "old/long", Batch.text("x"));
            }
            connection.commit();
            cluster.jdbc.execute(cluster.sql(FILL));

            SoftAssertions softly = new SoftAssertions();
            for (var statement : statements.entrySet()) {
                long before = blocks(connection);
                statement.getValue().on(connection);
                softly.assertThat(blocks(connection) - before)
                        .as(statement.getKey())
                        .isBetween(1L, 90L);
            }
            connection.rollback();
            softly.assertAll();
        }
    }

    private Map<String, Database.Work<?>> statements(Context context) {
        Sql sql = context.sql();
        ReadStore reads = new ReadStore(sql);
        UpkeepStore upkeep = new UpkeepStore(context);
        WriteStore.Entry plain = entry("old/long", Batch.text("x"));
        Map<String, Database.Work<?>> statements = new LinkedHashMap<>();
        statements.put("append", c -> new WriteStore(sql, null).append(c, List.of(plain)));
        statements.put(
                "append with conditions",
                c -> write(sql, c, "old/long", Batch.text("x").sentBy("a", 0, 0).orderedBy("1")));
        statements.put(
                "page", c -> reads.page(c, new ReadStore.Range("old/long", -20_000, false, 8, 8192, 1 << 20, false)));
        statements.put(
                "backwards",
                c -> reads.page(c, new ReadStore.Range("old/long", 20_000, true, 8, 8192, 1 << 20, false)));
        statements.put("tails", c -> {
            reads.tails(
                    c,
                    List.of(new ReadStore.TailQuery("old/long", id(c), 0, 39_999)),
                    same -> same,
                    1 << 20,
                    (asked, changes) -> {},
                    (asked, error) -> {});
            return true;
        });
        statements.put("list an old run", c -> reads.list(c, "old", Long.MAX_VALUE, 3));
        statements.put("list every run", c -> reads.list(c, null, Long.MAX_VALUE, 3));
        statements.put("list a large run", c -> reads.list(c, "crowd", Long.MAX_VALUE, 3));
        RunStore runs = new RunStore(sql);
        statements.put(
                "follow a large run", c -> runs.after(c, "ended", RunStore.Mark.START, new long[] {id(c)}, 8, 256));
        statements.put("follow a crowded run", c -> runs.after(c, "crowd", RunStore.Mark.START, new long[0], 8, 256));
        statements.put(
                "news",
                c -> runs.withNews(c, List.of("old", "ended"), List.of(RunStore.Mark.START, RunStore.Mark.START)));
        statements.put("create in a large run", c -> write(sql, c, "ended/new", Batch.text("x")));
        statements.put(
                "create",
                c -> write(
                        sql,
                        c,
                        "new/a",
                        Batch.text("x").creating(StreamOptions.text().onlyIfRunIsIdle())));
        statements.put("end", c -> write(sql, c, "new/a", Batch.text().thenComplete()));
        statements.put(
                "delete",
                c -> new WriteStore(sql, null)
                        .run(c, List.of(new WriteStore.Entry(new Command.Delete("new/a"), -1, List.of())), 0));
        statements.put("purge", c -> Sql.execute(c, sql.of("select {schema}.purge(0, 100, 1048576)")));
        statements.put(
                "leases",
                c -> Sql.execute(
                        c, sql.of("select {schema}.keep_leases(0, ?, ?, 1)"), new long[] {id(c)}, new long[] {1}));
        statements.put("all leases", c -> Sql.execute(c, sql.of("select {schema}.list_leases(0)")));
        statements.put("claim", c -> upkeep.bookCompaction(c, Duration.ofDays(1)));
        statements.put(
                "loose",
                c -> upkeep.loose(
                        c,
                        new UpkeepStore.Booking(id(c), "old/long", 0, java.time.OffsetDateTime.MIN),
                        100,
                        8,
                        1 << 20));
        return statements;
    }

    private static WriteStore.Entry entry(String stream, Batch batch) {
        return new WriteStore.Entry(
                Commands.append(stream, batch),
                -1,
                Segment.pack(batch.values().stream()
                        .map(text -> Cluster.bytes((String) text))
                        .toList()));
    }

    private static Outcome write(Sql sql, Connection connection, String stream, Batch batch) throws SQLException {
        Outcome outcome = new WriteStore(sql, null).run(connection, List.of(entry(stream, batch)), 0)[0];
        assertThat(outcome.verdict()).isEqualTo(Outcome.Verdict.DONE);
        return outcome;
    }

    private long id(Connection connection) throws SQLException {
        return number(connection, "select min(id) from {schema}.stream");
    }

    private long blocks(Connection connection) throws SQLException {
        return number(
                connection,
                "select sum(pg_stat_get_xact_blocks_fetched(oid)) from pg_class where relnamespace = '{schema}'::regnamespace");
    }

    private long number(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(cluster.sql(query))) {
            row.next();
            return row.getLong(1);
        }
    }
}

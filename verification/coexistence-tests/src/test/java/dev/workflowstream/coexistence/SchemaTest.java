package dev.workflowstream.coexistence;

import static dev.workflowstream.coexistence.Stack.*;
import static dev.workflowstream.testing.App.NO_POLLING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import db.callback.AppCallback;
import dev.workflowstream.Batch;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamSetupException;
import dev.workflowstream.StreamState;
import dev.workflowstream.postgres.PostgresStreams;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.io.ClassPathResource;
import org.springframework.integration.jdbc.channel.PostgresSubscribableChannel;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Flux;

@ResourceLock(Resources.SYSTEM_OUT)
class SchemaTest {

    private static final String DISABLED = "workflow.stream.enabled=false";
    private static final String VALIDATE = "workflow.stream.schema.mode=validate";

    @AutoClose
    final Site site = new Site();

    @ParameterizedTest
    @CsvSource({
        "FLYWAY,together",
        "FLYWAY,theirs first",
        "FLYWAY,ours first",
        "LIQUIBASE,together",
        "LIQUIBASE,theirs first",
        "LIQUIBASE,ours first"
    })
    @Tag("extended")
    void theAppsOwnMigrationsAndOursBothInstall(Stack tool, String order) {

        if (order.equals("theirs first")) {
            site.start(tool, DISABLED).close();
            assertThat(site.tablesIn("workflow_stream")).isEmpty();
        } else if (order.equals("ours first")) {
            site.start().close();
            assertThat(site.tablesIn("public")).isEmpty();
        }

        SiteApp app = site.start(tool);

        assertThat(app.writer().append("s", "a")).isZero();
        assertThat(site.tablesIn("public")).contains("invoice").noneMatch(table -> table.startsWith("stream"));
        assertThat(app.bean(JdbcTemplate.class).queryForObject("select current_schema", String.class))
                .isEqualTo("public");
        assertThat(AppCallback.CALLERS.getOrDefault(site.database, Set.of()))
                .isEqualTo(tool == FLYWAY ? Set.of("flyway_schema_history") : Set.of());
    }

    @Test
    void ourTablesCanShareTheAppsSchema() {
        SiteApp app = site.start(FLYWAY, "workflow.stream.schema.name=public");

        assertThat(app.writer().append("s", "a")).isZero();
        assertThat(site.tablesIn("public"))
                .contains("invoice", "flyway_schema_history", "stream", "stream_schema_history");
    }

    @Test
    void nodesThatStartTogetherOnAnEmptyDatabaseAllComeUp() {
        int nodes = 4;
        CyclicBarrier together = new CyclicBarrier(nodes);
        List<CompletableFuture<Long>> appends = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> {
                            try {
                                together.await();
                            } catch (Exception e) {
                                throw new IllegalStateException(e);
                            }
                            try (PostgresStreams streams = PostgresStreams.start(site.superuser)) {
                                return streams.writer().append("s", "a");
                            }
                        },
                        task -> new Thread(task).start()))
                .limit(nodes)
                .toList();

        assertThat(appends).map(CompletableFuture::join).containsExactlyInAnyOrder(0L, 1L, 2L, 3L);
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    @Tag("extended")
    void aRoleThatMayNotCreateSchemasIsToldWhatToAskFor(CapturedOutput output) {
        Map<String, String> role = site.newRole(site.database);

        StreamSetupException refusal = site.refusal(role);

        assertThat(output.getAll()).contains("APPLICATION FAILED TO START", "Action:", refusal.action());
        site.dba.execute(sqlIn(refusal));
        assertThat(site.start(role).writer().append("s", "a")).isZero();
    }

    @Test
    void theDocumentedSqlAndGrantsAreAllThatARoleNeeds() throws Exception {
        Map<String, String> role = site.newRole(site.database);
        assertThat(site.refusal(role, VALIDATE).action()).contains("V1__streams.sql", "${schema}");
        site.dba.execute("alter default privileges revoke execute on functions from public");
        site.dba.execute("revoke temporary on database " + site.database + " from public");
        site.dba.execute("create schema workflow_stream");
        for (String script : List.of("V1__streams.sql", "V2__producers_and_retention.sql", "R__functions.sql")) {
            assertThat(Docs.read("operations.md")).contains(script);
            site.dba.execute(new ClassPathResource("dev/workflowstream/schema/" + script)
                    .getContentAsString(UTF_8)
                    .replace("${schema}", "workflow_stream"));
        }

        String grants = sqlIn(site.refusal(role, VALIDATE));
        assertThat(Docs.read("operations.md")).contains(grants.replace("\"", "").replace(site.database, "app"));
        site.dba.execute(grants);

        SiteApp app = site.start(role, VALIDATE, NO_POLLING, "workflow.stream.compaction.delay=0s");
        app.assertHears(
                site.start(role, "workflow.stream.schema.mode=none", "workflow.stream.compaction.enabled=false"));
        BlockingQueue<Object> ended = new LinkedBlockingQueue<>();
        app.bean(PostgresSubscribableChannel.class).subscribe(message -> ended.add(message.getPayload()));
        app.writer().pipeText("piped", Flux.just("a")).toCompletableFuture().join();
        assertThat(ended.take()).hasFieldOrPropertyWithValue("name", "piped");
        IntStream.range(0, 20)
                .forEach(i -> app.writer().write("loose", Batch.text("a").sentBy("me", 0, i)));
        long id = app.writer().complete("loose").id();
        await().until(() -> segmentsOf(id) < 5);
        app.writer().delete("loose");
        await().until(() -> segmentsOf(id) == 0);
        assertThat(site.start(role).texts("piped"))
                .as("the default mode finds nothing to do")
                .containsExactly("a");
    }

    @Test
    void modeNoneStartsWithoutADatabase() {
        SiteApp app = site.start(
                "spring.datasource.url=" + site.url() + "_missing",
                "workflow.stream.schema.mode=none",
                "workflow.stream.deadlines.page=200ms");

        assertThatThrownBy(() -> app.reader().info("s")).isInstanceOf(StreamException.class);
    }

    @Test
    void aRoleNamedLikeTheSchemaKeepsItsOwnCurrentSchema() {
        Map<String, String> role = site.newRole(site.database);
        site.dba.execute("alter database " + site.database + " owner to " + site.database);

        assertThat(site.refusal(role, "workflow.stream.schema.name=" + site.database)
                        .action())
                .contains("workflow.stream.schema.name");

        assertThat(site.start(role).bean(JdbcTemplate.class).queryForObject("select current_schema", String.class))
                .isEqualTo("public");
        assertThat(site.tablesIn(site.database)).isEmpty();
    }

    @Test
    void anotherDatabaseIsNamedAndTheStarterCanBeTurnedOff() {
        String h2 = "spring.datasource.url=jdbc:h2:mem:" + site.database;

        assertThat(site.refusal(h2).problem()).contains("PostgreSQL 15 or later", "H2");

        assertThat(site.start(h2, DISABLED, MVC, JSON, ACTUATOR).context().getBeanDefinitionNames())
                .noneMatch(name -> name.matches(
                        "(?i).*(workflow.?stream(?!\\.coexistence)|streamReader|streamWriter|streamEnded).*"));
    }

    @Test
    void appsWithDifferentSchemasShareADatabaseAndNothingElse() throws Exception {
        SiteApp one = site.start("workflow.stream.schema.name=one", NO_POLLING).awaitPush();
        SiteApp two =
                site.start("workflow.stream.schema.name=two-é", NO_POLLING).awaitPush();
        BlockingQueue<Object> ended = new LinkedBlockingQueue<>();
        two.bean(PostgresSubscribableChannel.class).subscribe(message -> ended.add(message.getPayload()));

        one.bean(TransactionTemplate.class).executeWithoutResult(status -> {
            one.writer().write("s", Batch.text("one").thenComplete());
            assertThat(two.writer().append("s", "two"))
                    .as("the name is locked only in its schema")
                    .isZero();
        });
        two.writer().cancel("s");

        assertThat(one.texts("s")).containsExactly("one");
        assertThat(two.texts("s")).containsExactly("two");
        assertThat(ended.take()).hasFieldOrPropertyWithValue("state", StreamState.CANCELLED);
        assertThat(site.dba.queryForList(
                        "select query from pg_stat_activity where datname = current_database() and application_name = 'workflow-stream-listener'",
                        String.class))
                .hasSize(2)
                .doesNotHaveDuplicates()
                .allMatch(query -> query.startsWith("LISTEN"));
    }

    @Test
    void aSchemaNameWithCapitalsIsRefusedForTheNameThatHoldsItsStreams() {
        StreamSetupException refusal = site.refusal("workflow.stream.schema.name=MyStreams");

        assertThat(refusal.problem()).contains("schema.name", "MyStreams");
        assertThat(refusal.action()).contains("'mystreams'");
        assertThat(site.tablesIn("MyStreams")).isEmpty();
        assertThat(site.tablesIn("mystreams")).isEmpty();
    }

    @Test
    void aDatabaseThatCannotStoreEveryNameIsRefused() {
        try (Site western = new Site("encoding 'WIN1252' locale 'C' template template0")) {
            assertThatThrownBy(() -> PostgresStreams.start(western.superuser).close())
                    .isInstanceOf(StreamSetupException.class)
                    .hasMessageContainingAll("WIN1252", "UTF8");
        }
    }

    @Test
    @Tag("extended")
    void aDatabaseWithoutAnEncodingStoresEveryName() {
        try (Site raw = new Site("encoding 'SQL_ASCII' locale 'C' template template0");
                PostgresStreams streams = PostgresStreams.start(raw.superuser)) {
            streams.writer().append("実行/🙂", "a");
            streams.writer().fail("実行/🙂", "ошибка".repeat(600));

            assertThat(streams.reader().list("実行", 10))
                    .singleElement()
                    .hasFieldOrPropertyWithValue("name", "実行/🙂")
                    .hasFieldOrPropertyWithValue("reason", "ошибка".repeat(600));
        }
    }

    private int segmentsOf(long id) {
        return site.dba.queryForObject(
                "select count(*) from workflow_stream.stream_segment where stream_id = ?", int.class, id);
    }

    private static String sqlIn(StreamSetupException refusal) {
        assertThat(refusal.action()).startsWith("Ask a DBA to run:\n");
        return refusal.action().split("\n", 2)[1];
    }
}

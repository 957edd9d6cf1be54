package dev.workflowstream.coexistence;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.workflowstream.Chunk;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.testing.NotOnCitus;
import dev.workflowstream.testing.TestPostgres;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import reactor.core.publisher.Flux;

/** Nodes of the last release, on its real jars, beside today's code. */
@Tag("extended")
@Timeout(300)
class RollingUpgradeTest {

    private static final String SCRIPT = "dev/workflowstream/schema/R__functions.sql";

    static List<String> jars;

    final String schema = TestPostgres.newSchema();
    final JdbcTemplate dba = new JdbcTemplate(new DriverManagerDataSource(TestPostgres.url()));
    final List<AutoCloseable> nodes = new ArrayList<>();

    /** So long that only the other version's notifications can wake a follower in time. */
    String pollInterval = "1h";

    @BeforeAll
    @Timeout(600)
    static void buildTheRelease() throws Exception {
        jars = ReleasedNode.jars();
    }

    @AfterEach
    void removeEverything() throws Exception {
        for (AutoCloseable node : nodes) {
            node.close();
        }
        dba.execute("drop schema if exists " + schema + " cascade");
    }

    @Test
    void theChatsOfTheReleaseAreMovedByTheFirstNewNode() throws Exception {
        ReleasedNode released = releasedNode();
        released.ask("chats 0,30,4");
        released.stop();

        try (SiteApp app = SiteApp.start(Stack.CHAT, properties())) {
            ChatHistory history = app.bean(ChatHistory.class);
            assertThat(history.list(ChatUser.named("alice"), null, 100))
                    .hasSize(30)
                    .allSatisfy(
                            chat -> assertThat(history.latest(chat.id(), 10)).hasSize(4));
        }
    }

    @Test
    void pipesRunOnBothVersionsThroughAnUpgradeAndARollback() throws Exception {
        ReleasedNode first = releasedNode();
        String tour = first.ask("tour before");
        int releasedVersion = version();
        first.ask("pipe first");
        awaitMore("first");

        SiteApp today = todaysNode();
        CompletableFuture<List<String>> firstFollowed = follow(today, "first");
        AtomicBoolean stopped = new AtomicBoolean();
        CompletableFuture<StreamInfo> piped = today.writer()
                .pipeText(
                        "today",
                        Flux.interval(Duration.ofMillis(20))
                                .onBackpressureBuffer()
                                .takeUntil(number -> stopped.get())
                                .map(String::valueOf))
                .toCompletableFuture();
        awaitMore("today");
        first.ask("follow today");
        Map<String, String> upgraded = functions();
        assertThat(version() > releasedVersion)
                .as("the version is raised if, and only if, the script has changed since the release")
                .isEqualTo(scriptHasChanged());

        ReleasedNode second = releasedNode();
        second.ask("pipe second");
        awaitMore("second");
        CompletableFuture<List<String>> secondFollowed = follow(today, "second");
        second.ask("follow today");
        awaitMore("first");
        assertWhole(first.ask("finish first"), firstFollowed);
        assertWhole(second.ask("finish second"), secondFollowed);
        stopped.set(true);
        StreamInfo ended = piped.get(30, SECONDS);
        assertThat(ended.state()).isEqualTo(StreamState.COMPLETED);
        assertThat(List.of(first.ask("finish today"), second.ask("finish today")))
                .containsOnly(numbers(ended.nextIndex()).toString());
        assertNothingFailed(first.stop());

        today.writer()
                .produce("left", StreamOptions.text().handingOverWithin(Duration.ofMinutes(1)))
                .append("begun today");
        second.ask("follow left");
        today.close();
        assertThat(second.ask("finish left")).isEqualTo("[begun today, finished by the release]");
        assertThat(second.ask("tour after")).isEqualTo(tour);
        assertNothingFailed(second.stop());
        assertThat(functions()).as("the released node left the functions alone").isEqualTo(upgraded);
    }

    /** An upgrade leaves behind the functions that today's script has dropped, so only a new schema shows their lack. */
    @Test
    @NotOnCitus("It counts the calls on one server")
    void aReleasedNodeFindsEveryFunctionThatItCallsInANewSchema() throws Exception {
        pollInterval = "100ms"; // Only a poll calls runs_with_news() on a lone node.
        ReleasedNode atHome = releasedNode();
        String tour = atHome.ask("tour before");
        atHome.stop();
        Map<String, String> called = signatures();
        dba.execute("drop schema " + schema + " cascade");
        todaysNode().close();

        ReleasedNode node = releasedNode();

        assertThat(signatures()).containsAllEntriesOf(called);
        assertThat(node.ask("tour after")).isEqualTo(tour);
        assertNothingFailed(node.stop());
        await().untilAsserted(() -> assertThat(dba.queryForList(
                        "select funcid::regprocedure::text from pg_stat_user_functions where schemaname = ?",
                        String.class,
                        schema))
                .as("the tour reaches them all")
                .isNotEmpty()
                .containsAll(called.keySet()));
    }

    /** As when a rollback runs it by hand, or a released node that found no schema is the second to install one. */
    @Test
    void theReleasedScriptCannotReplaceTodaysFunctions() throws IOException {
        assumeTrue(scriptHasChanged());
        todaysNode().close();
        Map<String, String> before = functions();
        String script = releasedScript().replace("${schema}", '"' + schema + '"');

        assertThatThrownBy(() -> dba.execute(script)).isInstanceOf(DataAccessException.class);

        assertThat(functions()).isEqualTo(before);
    }

    private ReleasedNode releasedNode() throws IOException {
        Map<String, String> properties = properties();
        properties.put("spring.datasource.hikari.connection-init-sql", "set track_functions = 'all'");
        ReleasedNode node = new ReleasedNode(jars, properties);
        nodes.add(node);
        assertThat(node.answer()).isEqualTo("started");
        return node;
    }

    private SiteApp todaysNode() {
        SiteApp app = SiteApp.start(properties());
        nodes.add(app);
        return app;
    }

    private Map<String, String> properties() {
        return new HashMap<>(Map.of(
                "spring.datasource.url",
                TestPostgres.url(),
                "workflow.stream.schema.name",
                schema,
                "workflow.stream.poll-interval",
                pollInterval,
                "workflow.stream.lease-time",
                "10s",
                "workflow.stream.compaction.delay",
                "0s",
                "workflow.stream.shutdown.drain",
                "0s",
                TestPostgres.DISTRIBUTION,
                TestPostgres.isCitus() ? "citus" : "none"));
    }

    private static CompletableFuture<List<String>> follow(SiteApp app, String stream) {
        return app.reader().followFlux(stream, 0).map(Chunk::text).collectList().toFuture();
    }

    /** Waits until the stream's pipe has stored some more chunks. */
    private void awaitMore(String stream) {
        String count = "select coalesce(max(next_index), 0) from " + schema + ".stream_head where name = ?";
        long before = dba.queryForObject(count, long.class, stream);
        await().until(() -> dba.queryForObject(count, long.class, stream) > before + 5);
    }

    private static void assertWhole(String pipesEnd, CompletableFuture<List<String>> followed) throws Exception {
        List<String> texts = followed.get(30, SECONDS);
        assertThat(pipesEnd).isEqualTo("COMPLETED " + texts.size());
        assertThat(texts).isEqualTo(numbers(texts.size()));
    }

    /** A background job that fails only logs it. */
    private static void assertNothingFailed(String log) {
        assertThat(log).doesNotContain("SQLException", "ERROR");
    }

    private static List<String> numbers(long count) {
        return LongStream.range(0, count).mapToObj(Long::toString).toList();
    }

    private int version() {
        String function = functions().containsKey(schema + ".stream_schema_versions()")
                ? "stream_schema_versions"
                : "stream_schema_version";
        return dba.query("select * from " + schema + "." + function + "()", (row, n) -> row.getInt(1))
                .get(0);
    }

    private Map<String, String> functions() {
        return describeFunctions("prosrc", "true");
    }

    /** Of the functions that nodes call, which {@code prepare_calls()} gives generic plans. */
    private Map<String, String> signatures() {
        return describeFunctions(
                "pg_get_function_result(oid)", "'plan_cache_mode=force_generic_plan' = any (proconfig)");
    }

    private Map<String, String> describeFunctions(String description, String condition) {
        Map<String, String> functions = new HashMap<>();
        dba.query(
                "select oid::regprocedure, " + description + " from pg_proc where pronamespace = '" + schema
                        + "'::regnamespace and " + condition,
                row -> {
                    functions.put(row.getString(1), row.getString(2));
                });
        return functions;
    }

    private static boolean scriptHasChanged() throws IOException {
        return !releasedScript().equals(new ClassPathResource(SCRIPT).getContentAsString(UTF_8));
    }

    private static String releasedScript() throws IOException {
        try (ZipFile core = new ZipFile(jars.get(0))) {
            return new String(core.getInputStream(core.getEntry(SCRIPT)).readAllBytes(), UTF_8);
        }
    }
}

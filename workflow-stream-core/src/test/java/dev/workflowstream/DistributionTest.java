package dev.workflowstream;

import static dev.workflowstream.Cluster.numbers;
import static dev.workflowstream.Cluster.texts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.StreamSettings.Distribution;
import dev.workflowstream.StreamSettings.SchemaMode;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.testing.CitusCluster;
import dev.workflowstream.testing.NotOnCitus;
import dev.workflowstream.testing.OnlyOnCitus;
import dev.workflowstream.testing.TestPostgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** Installing a schema with {@code schema.distribution=citus}. */
class DistributionTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    @Test
    @NotOnCitus("It needs a database without Citus")
    void aDatabaseWithoutCitusIsRefusedAndLeftAlone() {
        assertThatThrownBy(() -> node(Distribution.CITUS))
                .isInstanceOf(StreamSetupException.class)
                .hasMessageContainingAll("CREATE EXTENSION citus", "schema.distribution=none");

        assertThat(cluster.count("pg_namespace where nspname = '{schema}'")).isZero();
    }

    @Test
    @OnlyOnCitus
    void aSchemaWithUndistributedStreamsIsRefusedAndKeepsThem() {
        Node plain = node(Distribution.NONE);
        plain.writer().append("s", "a");

        assertThatThrownBy(() -> node(Distribution.CITUS))
                .isInstanceOf(StreamSetupException.class)
                .hasMessageContainingAll("not distributed", "workflow.stream.schema.name");

        plain.writer().append("s", "b");
        assertThat(texts(plain.reader().read("s", 0))).containsExactly("a", "b");
    }

    @Test
    @OnlyOnCitus
    void aNodeWithoutTheSettingIsRefusedOnADistributedSchema() {
        cluster.node();

        assertThatThrownBy(() -> node(Distribution.NONE))
                .isInstanceOf(StreamSetupException.class)
                .hasMessageContaining("schema.distribution=citus");
    }

    @Test
    @OnlyOnCitus
    void aRestoredDumpIsDistributedAgainWithItsStreams(@TempDir Path folder) throws Exception {
        List<String> runs = numbers(100, 112);
        try (Node before = cluster.node(settings -> settings.getSchema().setShards(3))) {
            runs.forEach(run -> before.writer().append(run, "a"));
        }
        SchemaVersionTest.creditToAnotherBuild(cluster); // So the next start upgrades the plain tables first.
        String dump = folder.resolve("dump.sql").toString();
        String database = TestPostgres.url().substring("jdbc:".length());
        run("pg_dump", "--schema", cluster.schema, "--file", dump, database);
        cluster.jdbc.execute(cluster.sql("drop schema {schema} cascade"));
        run("psql", "--quiet", "--set=ON_ERROR_STOP=1", "--file", dump, database);

        Node after = cluster.node();

        for (String run : runs) {
            after.writer().append(run, "b");
            assertThat(texts(after.reader().read(run, 0))).containsExactly("a", "b");
            after.writer().delete(run);
        }
        assertWorksOnEveryWorker(after);
    }

    private static void run(String... command) throws Exception {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    @Test
    @OnlyOnCitus
    void nodesThatStartAtOnceInstallOneSchema() throws Exception {
        Callable<Node> start = cluster::node;

        for (Future<Node> node : cluster.threads.invokeAll(Collections.nCopies(3, start))) {
            assertWorksOnEveryWorker(node.get());
        }
    }

    @Test
    @OnlyOnCitus
    void theFunctionsCanBeReplacedUnderARunningNode() {
        Node node = cluster.node();
        assertWorksOnEveryWorker(node);
        node.writer().append("kept", "a");

        SchemaVersionTest.creditToAnotherBuild(cluster);
        Node upgraded = cluster.node();

        assertThat(node.writer().append("kept", "b")).isEqualTo(1);
        node.writer().delete("kept");
        assertWorksOnEveryWorker(node);
        assertWorksOnEveryWorker(upgraded);
    }

    @Test
    @OnlyOnCitus
    void aRoleWithTheDocumentedGrantsNeedsNoMore() {
        cluster.node().close();
        for (String statement : new String[] {
            "create role {schema}_app login",
            "grant usage on schema {schema} to {schema}_app",
            "grant select, insert, update, delete on all tables in schema {schema} to {schema}_app",
            "grant execute on all functions in schema {schema} to {schema}_app"
        }) {
            cluster.jdbc.execute(cluster.sql(statement));
        }
        String url = TestPostgres.url().replaceFirst("user=\\w+", cluster.sql("user={schema}_app"));

        try (HikariDataSource pool = TestPostgres.pool(url, 4);
                Node node = cluster.node(pool, settings -> settings.getSchema().setMode(SchemaMode.VALIDATE))) {
            assertWorksOnEveryWorker(node);
        } finally {
            cluster.jdbc.execute(cluster.sql("drop schema {schema} cascade"));
            cluster.jdbc.execute(cluster.sql("drop role {schema}_app"));
        }
    }

    private Node node(Distribution distribution) {
        return cluster.node(settings -> settings.getSchema().setDistribution(distribution));
    }

    /** Writes, reads and purges the streams of enough runs to reach them all. */
    private void assertWorksOnEveryWorker(Node node) {
        CitusCluster citus = CitusCluster.at(TestPostgres.url());
        for (String run : numbers(0, 12)) {
            node.writer().append(run + "/plain", "a");
            node.writer().append(run + "/plain", "b");
            assertThat(node.writer().pipeText(run + "/piped", Flux.just("c"))).succeedsWithin(Duration.ofSeconds(30));
            try (RunCursor cursor = node.reader().followRun(run)) {
                assertThat(cursor.stream()
                                .filter(event -> event.type() == RunEvent.Type.CHUNK)
                                .limit(3))
                        .extracting(event -> event.chunk().text())
                        .containsExactlyInAnyOrder("a", "b", "c");
            }
        }
        assertThat(citus.chunksByWorker(cluster.schema)).isNotEmpty().doesNotContainValue(0L);

        for (String run : numbers(0, 12)) {
            node.writer().delete(run + "/plain");
            node.writer().delete(run + "/piped");
        }
        await().until(() -> citus.shards(cluster.schema).stream().allMatch(shard -> shard.chunks() == 0));
    }
}

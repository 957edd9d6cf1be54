package dev.workflowstream;

import static dev.workflowstream.Cluster.texts;
import static dev.workflowstream.testing.Waiters.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.Cluster.OpenTransaction;
import dev.workflowstream.StreamSettings.SchemaMode;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.internal.storage.Migrations;
import dev.workflowstream.testing.TestPostgres;
import java.io.IOException;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.core.io.ClassPathResource;
import reactor.core.publisher.Flux;

/** A node meets a schema that another build has installed, or is installing. */
class SchemaVersionTest {

    private static final String MARK = "-- of another build";

    @RegisterExtension
    final Cluster cluster = new Cluster();

    final Node node = cluster.node();

    /** This build's function script but for a comment, with the schema's name spelled as in an install by hand. */
    String otherScript;

    @BeforeEach
    void readTheScript() throws IOException {
        otherScript = new ClassPathResource(Migrations.LOCATION + "/R__functions.sql")
                .getContentAsString(UTF_8)
                .replace("${schema}", cluster.schema)
                .replace("\ndeclare\n", "\ndeclare " + MARK + "\n");
    }

    @Test
    void aChangedScriptOfTheSameVersionIsAppliedOnceByNodesThatStartTogether() throws Exception {
        cluster.jdbc.execute(otherScript);
        creditToAnotherBuild(cluster);
        Callable<Node> start = cluster::node;

        for (Future<Node> started : cluster.threads.invokeAll(Collections.nCopies(2, start))) {
            started.get().writer().append("s", "a");
        }

        assertThat(hasOtherFunctions()).isFalse();
        assertThat(cluster.count("{schema}.stream_schema_history where script like 'R\\_\\_functions%'"))
                .isOne();
    }

    @Test
    void aBuildWhoseScriptWasReplacedDoesNotPutItBack() {
        cluster.jdbc.execute(otherScript);

        assertThat(cluster.node().writer().append("s", "a")).isZero();

        assertThat(hasOtherFunctions()).isTrue();
    }

    @Test
    void validatingChangesNothing() {
        cluster.jdbc.execute(otherScript);
        creditToAnotherBuild(cluster);

        assertThat(validatingNode().writer().append("s", "a")).isZero();

        assertThat(hasOtherFunctions()).isTrue();
    }

    @Test
    void aNodeRunsOnALaterSchemaThatAllowsItAndLeavesItAlone() {
        cluster.jdbc.execute(laterScript());
        creditToAnotherBuild(cluster);

        assertThat(cluster.node().writer().append("s", "a")).isZero();
        assertThat(validatingNode().writer().append("s", "b")).isOne();

        assertThat(hasOtherFunctions()).isTrue();
    }

    @Test
    void aNodeIsRefusedByALaterSchemaThatDoesNotAllowIt() {
        cluster.jdbc.execute(laterScript().replaceFirst("oldest constant int := \\d+", "oldest constant int := 98"));

        assertThatThrownBy(cluster::node)
                .isInstanceOf(StreamSetupException.class)
                .hasMessageContainingAll("version 99", "version 98 or later", "Upgrade");
        assertThatThrownBy(this::validatingNode).hasMessageContaining("version 98 or later");
        assertThat(cluster.jdbc.queryForObject(cluster.sql("select {schema}.stream_schema_version()"), int.class))
                .as("what nodes of version 2 ask")
                .isEqualTo(98);
    }

    @Test
    void theScriptRefusesALaterSchemaWhenItIsRunByHand() {
        cluster.jdbc.execute(laterScript());

        assertThatThrownBy(() -> cluster.jdbc.execute(otherScript)).rootCause().hasMessageContaining("has version 99");
    }

    @Test
    void aNodeThatALaterReleaseOvertakesAsItStartsLeavesTheLaterFunctions() throws Exception {
        creditToAnotherBuild(cluster);
        AtomicInteger backend = new AtomicInteger();
        OpenTransaction upgrade = cluster.openTransaction(() -> {
            backend.set(cluster.jdbc.queryForObject("select pg_backend_pid()", int.class));
            cluster.jdbc.execute(laterScript());
        });
        Future<Node> starting = cluster.threads.submit(() -> cluster.node());
        await().until(() ->
                cluster.count("pg_locks where locktype = 'advisory' and " + backend + " = any (pg_blocking_pids(pid))")
                        > 0);

        upgrade.end(true);

        assertThat(starting.get().writer().append("s", "a")).isZero();
        assertThat(hasOtherFunctions()).isTrue();
    }

    @Test
    void anUpgradeWaitsForNoTransactionAndKeepsItsLocks() {
        creditToAnotherBuild(cluster);
        String key = cluster.sql("select {schema}.lock_key('s')");
        Long held = cluster.jdbc.queryForObject(key, long.class);
        OpenTransaction writing = cluster.openTransaction(() -> {
            node.writer().append("s", "a");
            cluster.count("{schema}.stream_head");
        });

        assertThat(cluster.threads.submit(() -> cluster.node())).succeedsWithin(PATIENCE);
        cluster.jdbc.execute(otherScript);

        assertThat(cluster.jdbc.queryForObject(key, long.class)).isEqualTo(held);
        writing.end(true);
        assertThat(texts(node.reader().read("s", 0))).containsExactly("a");
    }

    @Test
    void noReadOrWriteWaitsForAnUpgrade() {
        OpenTransaction upgrade = cluster.openTransaction(() -> cluster.jdbc.execute(otherScript));

        // A new connection has yet to look up the view's row type.
        try (HikariDataSource fresh = TestPostgres.pool(4);
                Node other = cluster.node(fresh, settings -> {})) {
            assertThat(other.writer().pipeText("s", Flux.just("a"))).succeedsWithin(PATIENCE);
            assertThat(texts(other.reader().read("s", 0))).containsExactly("a");
            upgrade.end(true);
            assertThat(other.writer().append("t", "a")).isZero();
        }
    }

    /** Makes the history say that the functions came from another build's script. */
    static void creditToAnotherBuild(Cluster cluster) {
        cluster.jdbc.update(
                cluster.sql(
                        "update {schema}.stream_schema_history set script = 'R__other.sql', description = 'other' where script like 'R%'"));
    }

    private String laterScript() {
        return otherScript.replaceFirst("version constant int := \\d+", "version constant int := 99");
    }

    private Node validatingNode() {
        return cluster.node(settings -> settings.getSchema().setMode(SchemaMode.VALIDATE));
    }

    private boolean hasOtherFunctions() {
        return cluster.count("pg_proc where pronamespace = '{schema}'::regnamespace and prosrc like '%" + MARK + "%'")
                > 0;
    }
}

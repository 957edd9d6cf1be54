package dev.workflowstream;

import static dev.workflowstream.Cluster.texts;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.internal.node.Node;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Deleting a stream's rows stands in for a failover that loses its creation. */
class LostCreationTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    @Test
    void aFollowerGoesOnIfTheStreamIsCreatedAgainJustAfterItFoundItMissing() throws Exception {
        CompletableFuture<Boolean> missed = new CompletableFuture<>();
        CompletableFuture<Boolean> repaired = new CompletableFuture<>();
        Node following = cluster.node(
                before("was_lost", () -> {
                    missed.complete(true);
                    repaired.orTimeout(30, SECONDS).join();
                }),
                settings -> settings.setPollInterval(Duration.ofMillis(50)));
        AtomicBoolean lost = new AtomicBoolean();
        Node producing = cluster.node(
                before("run_commands", () -> {
                    if (lost.get()) {
                        missed.orTimeout(30, SECONDS).join();
                    }
                }),
                settings -> {});
        StreamProducer producer = producing.writer().produce("s", StreamOptions.text());
        producer.append("a");
        ChunkCursor cursor = following.reader().follow("s", 0);
        Future<List<String>> followed = cluster.threads.submit(() -> texts(cursor));

        lost.set(true);
        cluster.jdbc.execute(cluster.sql("delete from {schema}.stream; delete from {schema}.stream_segment"));
        producer.append("b");
        repaired.complete(true);
        producer.complete();

        assertThat(missed).isCompleted();
        assertThat(followed.get()).containsExactly("a", "b");
    }

    /** A data source that runs the action before each statement that calls this function. */
    private DataSource before(String function, Runnable action) {
        return new DelegatingDataSource(cluster.pool) {
            @Override
            public Connection getConnection() throws SQLException {
                ProxyFactory proxy = new ProxyFactory(Connection.class, (MethodInterceptor) call -> {
                    if (call.getMethod().getName().equals("isWrapperFor")) {
                        return false; // Or a node on Citus would go past this wrapper, to the driver.
                    }
                    if (call.getMethod().getName().equals("prepareStatement")
                            && call.getArguments()[0].toString().contains("." + function + "(")) {
                        action.run();
                    }
                    return call.proceed();
                });
                proxy.setTarget(super.getConnection());
                return (Connection) proxy.getProxy();
            }
        };
    }
}

package dev.workflowstream.coexistence;

import static dev.workflowstream.testing.App.NO_POLLING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.workflowstream.Chunk;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamSetupException;
import dev.workflowstream.postgres.PostgresStreams;
import java.util.Map;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A data source that leads to one database or another, depending on the thread that asks. */
class RoutingTest {

    /** Inherited, so that the node's own threads get the tenant of whichever caller starts them. */
    private static final ThreadLocal<String> TENANT = new InheritableThreadLocal<>();

    @AutoClose
    final Site home = new Site();

    @AutoClose
    final Site other = new Site();

    @AfterEach
    void forgetTenant() {
        TENANT.remove();
    }

    @Test
    void everyTenantsStreamsAreInTheDefaultDatabase() {
        TENANT.set("other");
        SiteApp app = home.start(NO_POLLING, SiteApp.bean(DataSource.class, byTenant()));

        for (String text : new String[] {"a", "b", "c"}) {
            app.writer().append("s", text);
        }

        assertThat(other.tablesIn("workflow_stream")).isEmpty();
        TENANT.remove();
        assertThat(app.texts("s")).containsExactly("a", "b", "c");
        app.assertJoinsTransactions();
        try (PostgresStreams direct = PostgresStreams.start(home.superuser)) {
            assertThat(direct.reader().read("s", 0)).hasSize(3);
        }
    }

    @Test
    void aWriteJoinsATransactionOnlyIfThatWasRoutedToTheSameDatabase() {
        PostgresStreams.start(other.superuser).close();
        DataSource router = byTenant();
        TransactionTemplate transaction = new TransactionTemplate(new JdbcTransactionManager(router));
        try (PostgresStreams streams = PostgresStreams.start(router)) {
            streams.writer().append("s", "a");

            TENANT.set("other");
            transaction.executeWithoutResult(status -> {
                assertThatThrownBy(() -> streams.writer().append("s", "refused"))
                        .isInstanceOf(StreamException.class)
                        .hasMessageContainingAll("nothing was stored", "routed to another database");
                assertThat(streams.reader().read("s", 0)).hasSize(1);
            });
            TENANT.set("neighbour");
            transaction.executeWithoutResult(status -> {
                assertThat(streams.writer().append("s", "undone")).isOne();
                status.setRollbackOnly();
            });

            assertThat(streams.reader().read("s", 0).stream().map(Chunk::text)).containsExactly("a");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReadOnlyTransactionReadsWhereTheStreamWasWritten(boolean byRouter) {
        LazyConnectionDataSourceProxy lazy = new LazyConnectionDataSourceProxy(
                byRouter
                        ? router(
                                TransactionSynchronizationManager::isCurrentTransactionReadOnly,
                                Map.of(false, home.superuser, true, other.superuser),
                                null)
                        : home.superuser);
        lazy.setReadOnlyDataSource(byRouter ? null : other.superuser);
        TransactionTemplate transaction = new TransactionTemplate(new JdbcTransactionManager(lazy));
        try (PostgresStreams streams = PostgresStreams.start(lazy)) {
            transaction.executeWithoutResult(status -> streams.writer().append("s", "a"));

            transaction.setReadOnly(true);
            transaction.executeWithoutResult(
                    status -> assertThat(streams.reader().read("s", 0)).hasSize(1));
        }
    }

    @Test
    void aRouterThatNeedsATenantIsRefusedWithWhatToSet() {
        TENANT.set("other");
        DataSource router = router(TENANT::get, Map.of("other", other.superuser), null);

        assertThatThrownBy(() -> PostgresStreams.start(router).close())
                .isInstanceOf(StreamSetupException.class)
                .hasMessageContainingAll("setDefaultTargetDataSource", "@WorkflowStreamDataSource");
    }

    /** The neighbour has a schema of its own in the home database. */
    private DataSource byTenant() {
        PGSimpleDataSource neighbour = new PGSimpleDataSource();
        neighbour.setUrl(home.url() + "?currentSchema=neighbour");
        neighbour.setUser(home.superuser.getUser());
        neighbour.setPassword(home.superuser.getPassword());
        return router(TENANT::get, Map.of("other", other.superuser, "neighbour", neighbour), home.superuser);
    }

    private static DataSource router(Supplier<Object> key, Map<Object, Object> targets, DataSource fallback) {
        AbstractRoutingDataSource router = new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
                return key.get();
            }
        };
        router.setTargetDataSources(targets);
        if (fallback != null) {
            router.setDefaultTargetDataSource(fallback);
        }
        router.initialize();
        return router;
    }
}

package dev.workflowstream.coexistence;

import static dev.workflowstream.testing.App.NO_POLLING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamSetupException;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.autoconfigure.WorkflowStreamDataSource;
import dev.workflowstream.internal.node.Node;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionTemplate;

class ConnectionsTest {

    @AutoClose
    final Site site = new Site();

    @Tag("extended")
    @ParameterizedTest
    @ValueSource(
            strings = {
                "auto-commit=false",
                "transaction-isolation=TRANSACTION_SERIALIZABLE",
                "schema=information_schema",
                "data-source-properties.prepareThreshold=0",
                "data-source-properties.preferQueryMode=simple",
                "data-source-properties.stringtype=unspecified",
                "data-source-properties.autosave=always"
            })
    void anOrdinaryPoolSettingWorksAndIsLeftAsItWas(String setting) throws Exception {
        Object[] pool = {
            "spring.datasource.hikari." + setting, "spring.datasource.hikari.maximum-pool-size=1", NO_POLLING
        };
        SiteApp app = site.start(pool);

        app.assertHears(site.start(pool));
        app.bean(TransactionTemplate.class)
                .executeWithoutResult(status -> app.writer().appendAll("s", List.of(new byte[] {0, -1, '\\'})));

        assertThat(app.reader().page("s", 0, 1).chunks().get(0).bytes()).containsExactly(0, -1, '\\');
        try (Connection connection = app.bean(DataSource.class).getConnection()) {
            assertThat(connection.getAutoCommit()).isEqualTo(!setting.startsWith("auto-commit"));
            assertThat(connection.getNetworkTimeout()).isZero();
            assertThat(connection.getSchema())
                    .isEqualTo(setting.startsWith("schema") ? "information_schema" : "public");
        }
    }

    @Test
    void theRoleThatThePoolSwitchesToOwnsTheTables() {
        site.newRole(site.database);
        site.dba.execute("grant create on database " + site.database + " to " + site.database);

        site.start("spring.datasource.hikari.connection-init-sql=set role " + site.database)
                .writer()
                .append("s", "a");

        assertThat(site.dba.queryForList(
                        "select distinct tableowner from pg_tables where schemaname = 'workflow_stream'", String.class))
                .containsExactly(site.database);
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                TransactionAwareDataSourceProxy.class,
                LazyConnectionDataSourceProxy.class,
                DelegatingDataSource.class,
                ProxyFactory.class
            })
    void aProxiedDataSourceIsPushedToAndJoinsTransactions(Class<?> kind) {
        BeanPostProcessor proxying = new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (!(bean instanceof DataSource pool)) {
                    return bean;
                }
                if (kind == ProxyFactory.class) {
                    return new ProxyFactory(pool).getProxy();
                }
                DelegatingDataSource proxy = (DelegatingDataSource) BeanUtils.instantiateClass(kind);
                proxy.setTargetDataSource(pool);
                proxy.afterPropertiesSet();
                return proxy;
            }
        };
        SiteApp app = site.start(NO_POLLING, SiteApp.bean(BeanPostProcessor.class, proxying));

        app.assertHears(site.start());
        app.assertJoinsTransactions();
    }

    @Test
    void withLazyFetchingTheReserveStandsInAndNoConnectionLeaks() throws SQLException {
        SiteApp app =
                site.start("spring.datasource.connection-fetch=lazy", "spring.datasource.hikari.maximum-pool-size=2");
        HikariDataSource pool = app.bean(DataSource.class).unwrap(HikariDataSource.class);

        try (Connection first = pool.getConnection();
                Connection second = pool.getConnection()) {
            app.writer().append("s", "a");
            assertThat(app.texts("s")).containsExactly("a");
            assertThat(first.isValid(5) && second.isValid(5)).isTrue();
        }

        await().until(() -> pool.getHikariPoolMXBean().getActiveConnections() == 0);
    }

    @Test
    @Tag("extended")
    void withLazyFetchingATransactionThatGetsNoConnectionInTimeLeaksNone() throws SQLException {
        SiteApp app = site.start(
                "spring.datasource.connection-fetch=lazy",
                "spring.datasource.hikari.maximum-pool-size=1",
                "workflow.stream.deadlines.page=300ms");
        HikariDataSource pool = app.bean(DataSource.class).unwrap(HikariDataSource.class);
        TransactionTemplate transaction = app.bean(TransactionTemplate.class);

        try (Connection held = pool.getConnection()) {
            assertThatThrownBy(() -> transaction.execute(status -> app.reader().info("s")))
                    .isInstanceOf(StreamUnavailableException.class)
                    .cause()
                    .isInstanceOf(SQLTimeoutException.class);
            assertThat(held.isValid(5)).isTrue();
        }

        await().until(() -> pool.getHikariPoolMXBean().getActiveConnections() == 0);
    }

    @Test
    void connectionDetailsTakeThePlaceOfProperties() {
        JdbcConnectionDetails details = new JdbcConnectionDetails() {
            @Override
            public String getUsername() {
                return site.superuser.getUser();
            }

            @Override
            public String getPassword() {
                return site.superuser.getPassword();
            }

            @Override
            public String getJdbcUrl() {
                return site.url();
            }
        };

        try (SiteApp app = SiteApp.start(NO_POLLING, SiteApp.bean(JdbcConnectionDetails.class, details))) {
            app.assertHears(site.start());
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class MainDatabase {
        @Bean
        @Primary
        DataSource main() {
            return new DriverManagerDataSource("jdbc:h2:mem:");
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class StreamsDatabase {
        @Bean(defaultCandidate = false)
        @WorkflowStreamDataSource
        DataSource streams(Site site) {
            return DataSourceBuilder.create()
                    .url(site.url())
                    .username(site.superuser.getUser())
                    .password(site.superuser.getPassword())
                    .build();
        }
    }

    @Test
    void theQualifierChoosesAmongSeveralDataSources() {
        SiteApp app = site.start(NO_POLLING, MainDatabase.class, StreamsDatabase.class, SiteApp.bean(Site.class, site));

        app.assertHears(site.start());
        app.bean(TransactionTemplate.class).executeWithoutResult(status -> {
            app.writer().append("s", "no part of a transaction on the other database");
            status.setRollbackOnly();
        });

        assertThat(app.texts("s")).hasSize(1);
    }

    @Test
    void severalDataSourcesWithNoChoiceAreRefused() {
        StreamSetupException refusal = site.refusal(
                SiteApp.bean(DataSource.class, site.superuser),
                SiteApp.bean(DriverManagerDataSource.class, new DriverManagerDataSource(site.url())));

        assertThat(refusal).hasMessageContainingAll("found 2", "@WorkflowStreamDataSource");
    }

    @Test
    void aDataSourceOfAnUnknownKindPollsUntilItIsGivenAListenerUrl() {
        DataSource opaque = new AbstractDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                return site.superuser.getConnection();
            }

            @Override
            public Connection getConnection(String user, String password) throws SQLException {
                return getConnection();
            }
        };
        SiteApp polling = site.start(SiteApp.bean(DataSource.class, opaque));
        SiteApp pushed = site.start(
                SiteApp.bean(DataSource.class, opaque),
                NO_POLLING,
                Map.of(
                        "workflow.stream.listener.url",
                        site.url(),
                        "workflow.stream.listener.username",
                        site.superuser.getUser(),
                        "workflow.stream.listener.password",
                        Objects.toString(site.superuser.getPassword(), "")));

        pushed.assertHears(polling);
        try (ChunkCursor cursor = polling.reader().follow("s", 0)) {
            assertThat(cursor.poll(Duration.ofMillis(10)).chunk()).isEmpty();
            pushed.writer().append("s", "a");
            assertThat(SiteApp.next(cursor)).isEqualTo("a");
        }
        assertThat(polling.bean(Node.class).isPushed()).isFalse();
    }
}

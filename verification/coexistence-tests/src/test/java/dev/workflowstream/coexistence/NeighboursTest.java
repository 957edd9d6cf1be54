package dev.workflowstream.coexistence;

import static dev.workflowstream.coexistence.Stack.*;
import static dev.workflowstream.testing.App.NO_POLLING;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.Batch;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.testing.SseClient;
import dev.workflowstream.testing.TestPostgres;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.integration.annotation.ServiceActivator;
import org.springframework.integration.channel.DirectChannel;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.transaction.PlatformTransactionManager;
import tools.jackson.databind.ObjectMapper;

class NeighboursTest {

    @AutoClose
    final Site site = new Site();

    @Configuration(proxyBeanMethods = false)
    static class Flows {

        final BlockingQueue<Object> received = new LinkedBlockingQueue<>();

        @Bean
        DirectChannel orders() {
            return new DirectChannel();
        }

        @ServiceActivator(inputChannel = "orders")
        public void order(String order) {
            received.add(order);
        }

        @ServiceActivator(inputChannel = "streamEndedChannel")
        public void ended(StreamEndedEvent event) {
            received.add(event.name());
        }
    }

    @Test
    void anAppWithSpringIntegrationKeepsItsChannelsAndCanUseOurs() throws Exception {
        SiteApp app = site.start(INTEGRATION, Flows.class, "spring.integration.jdbc.initialize-schema=always");

        app.bean(DirectChannel.class).send(new GenericMessage<>("order"));
        app.writer().write("s", Batch.text("a").thenComplete());

        assertThat(app.bean(Flows.class).received.take()).isEqualTo("order");
        assertThat(app.bean(Flows.class).received.take()).isEqualTo("s");
        assertThat(site.tablesIn("public")).contains("int_channel_message");
    }

    @Test
    void lazyInitializationStillInstallsListensAndMeasures() throws Exception {
        SiteApp app = site.start(
                MVC, JSON, ACTUATOR, OutputController.class, NO_POLLING, "spring.main.lazy-initialization=true");
        assertThat(site.tablesIn("workflow_stream")).contains("stream");

        app.assertHears(site.start());
        app.assertJoinsTransactions();
        app.writer().write("r/output", Batch.text("a").thenComplete());

        assertThat(app.get("/runs/r/output").body()).contains("data: \"a\"", "event: end");
        assertThat(app.bean(MeterRegistry.class)
                        .get("workflow.stream.append")
                        .timer()
                        .count())
                .isPositive();
    }

    @Test
    @EnabledForJreRange(minVersion = 21)
    void virtualThreadsWriteFollowAndServe() throws Exception {
        SiteApp app = site.start(MVC, JSON, OutputController.class, "spring.threads.virtual.enabled=true");
        Executor virtual = app.context().getBean("applicationTaskExecutor", Executor.class);
        assertThat(CompletableFuture.supplyAsync(() -> Thread.currentThread().toString(), virtual)
                        .join())
                .startsWith("VirtualThread");
        app.writer().create("r/output", StreamOptions.text());
        SseClient client = SseClient.get(app.url("/runs/r/output"), null);

        List<CompletableFuture<Long>> followers = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> {
                            try (ChunkCursor cursor = app.reader().follow("r/output", 0)) {
                                return cursor.stream().count();
                            }
                        },
                        virtual))
                .limit(200)
                .toList();
        Stream.generate(() -> CompletableFuture.runAsync(() -> app.writer().append("r/output", "a"), virtual))
                .limit(500)
                .toList()
                .forEach(CompletableFuture::join);
        app.writer().complete("r/output");

        assertThat(followers).map(CompletableFuture::join).containsOnly(500L);
        assertThat(client.rest())
                .filteredOn(event -> "\"a\"".equals(event.data()))
                .hasSize(500);
    }

    @Test
    void theStarterRemovesNoBeanAndAddsNoneThatWouldDisplaceBoots() {
        Object[] stacks = {MVC, JSON, ACTUATOR, FLYWAY};
        ConfigurableApplicationContext with = site.start(stacks).context();
        ConfigurableApplicationContext without = site.start(
                        MVC, JSON, ACTUATOR, FLYWAY, "workflow.stream.enabled=false")
                .context();

        assertThat(with.getBeanDefinitionNames()).contains(without.getBeanDefinitionNames());
        for (Class<?> type : List.of(
                DataSource.class,
                Executor.class,
                TaskScheduler.class,
                org.flywaydb.core.Flyway.class,
                ObjectMapper.class,
                PlatformTransactionManager.class)) {
            assertThat(with.getBeanNamesForType(type)).containsExactly(without.getBeanNamesForType(type));
        }
    }

    @Test
    void anAppWithNoMapperAndItsOwnTransactionManagerWorks() {
        record Step(String tool) {}
        HikariDataSource pool = TestPostgres.pool(site.superuser.getUrl(), 1);
        pool.setUsername(site.superuser.getUser());
        pool.setPassword(site.superuser.getPassword());
        JdbcTransactionManager manager = new JdbcTransactionManager(pool);
        manager.setTransactionExecutionListeners(List.of());
        SiteApp app = site.start(
                SiteApp.bean(DataSource.class, pool), SiteApp.bean(PlatformTransactionManager.class, manager));

        app.writer().appendJson("s", new Step("search"));

        assertThat(app.context().getBeanNamesForType(ObjectMapper.class)).isEmpty();
        assertThat(app.reader().page("s", 0, 1).chunks().get(0).json(Step.class))
                .isEqualTo(new Step("search"));
        app.assertJoinsTransactions();
    }
}

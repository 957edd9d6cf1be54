package dev.workflowstream.coexistence.slices;

import static dev.workflowstream.test.StreamAssert.assertThatStream;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.test.AutoConfigureStreams;
import dev.workflowstream.test.StreamAssert;
import dev.workflowstream.testing.TestPostgres;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.boot.jdbc.test.autoconfigure.JdbcTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.TestPropertySource;
import reactor.core.publisher.Flux;

/** Takes test classes through their lives as JUnit would, to see what each gets and what it leaves behind. */
class TestDatabaseTest {

    private static final JdbcTemplate OWN_SERVER = new JdbcTemplate(new DriverManagerDataSource(TestPostgres.url()));

    /** Stands in for the bean that {@code @ServiceConnection} makes of a container. */
    @TestConfiguration(proxyBeanMethods = false)
    static class Container {
        @Bean
        JdbcConnectionDetails container() {
            return new JdbcConnectionDetails() {
                @Override
                public String getJdbcUrl() {
                    return TestPostgres.url();
                }

                @Override
                public String getUsername() {
                    return null;
                }

                @Override
                public String getPassword() {
                    return null;
                }
            };
        }
    }

    @JdbcTest(properties = {"spring.flyway.enabled=false", "spring.liquibase.enabled=false"})
    @AutoConfigureStreams
    @TestPropertySource("/production.properties")
    abstract static class Slice {}

    @Import(Container.class)
    abstract static class OnContainer extends Slice {}

    static class First extends OnContainer {
        @SuppressWarnings("ClassCanBeStatic")
        class Inner {}
    }

    static class Second extends OnContainer {}

    @TestPropertySource(
            properties = {
                "spring.flyway.enabled=true",
                "spring.flyway.default-schema=apart",
                "spring.liquibase.enabled=true",
                "spring.liquibase.analytics-enabled=false"
            })
    static class Embedded extends Slice {}

    @Test
    void eachClassHasAnEmptySchemaOnTheAppsOwnDatabaseWhichIsDroppedWithoutADrain() throws Exception {
        TestContextManager first = new TestContextManager(First.class);
        ApplicationContext app = contextOf(first);
        StreamSettings settings = app.getBean(StreamSettings.class);
        CompletionStage<StreamInfo> endless = app.getBean(StreamWriter.class).pipeText("s", Flux.never());
        assertThat(settings.getShutdown().getDrain()).isZero();

        TestContextManager inner = new TestContextManager(First.Inner.class);
        assertThat(contextOf(inner)).isSameAs(app);
        inner.afterTestClass();
        TestContextManager second = new TestContextManager(Second.class);
        assertThat(contextOf(second).getBean(StreamReader.class).info("s")).isEmpty();
        second.afterTestClass();
        assertThat(schemas()).contains(settings.getSchema().getName());

        first.afterTestClass();

        assertThat(endless.toCompletableFuture().join().reason()).contains("shut down");
        assertThat(schemas()).doesNotContain(settings.getSchema().getName());
    }

    @Test
    void theAppsConfiguredDatabaseIsIgnoredAndAssertionsSayWhatTheyFound() throws Exception {
        TestContextManager embedded = new TestContextManager(Embedded.class);
        try {
            ApplicationContext app = contextOf(embedded);
            JdbcTemplate jdbc = new JdbcTemplate(app.getBean(DataSource.class));
            assertThat(jdbc.queryForObject("select current_database()", String.class))
                    .startsWith("test_");
            assertThat(jdbc.queryForList("select tablename from pg_tables", String.class))
                    .contains("flyway_schema_history", "databasechangelog");
            checkAssertions(app.getBean(StreamReader.class), app.getBean(StreamWriter.class));
        } finally {
            embedded.afterTestClass();
        }
    }

    private static void checkAssertions(StreamReader reader, StreamWriter writer) {
        writer.pipeJson("late", Flux.just(1, 2).delayElements(Duration.ofMillis(20)));
        writer.pipeText("failed", Flux.just("a").concatWith(Flux.error(new IllegalStateException("100% wrong"))));
        writer.write("open", Batch.text("a"));

        assertThatStream(reader, "late").isCompleted().values(Integer.class).containsExactly(1, 2);
        assertThatStream(reader, "failed").hasFailedWith("wrong").hasAtLeast(1);
        assertFails(
                assertThatStream(reader, "failed").within(Duration.ofDays(1)),
                StreamAssert::isCompleted,
                "Expected stream 'failed' to be COMPLETED, but it is FAILED with 1 chunks: IllegalStateException: 100% wrong");
        assertFails(assertThatStream(reader, "failed"), stream -> stream.hasFailedWith("other"), "100% wrong");
        assertFails(assertThatStream(reader, "late"), StreamAssert::isCancelled, "it is COMPLETED");
        assertFails(
                assertThatStream(reader, "open").within(Duration.ofMillis(20)),
                stream -> stream.hasAtLeast(2),
                "after 20 ms it is OPEN with 1 chunks");
        assertFails(assertThatStream(reader, "none").within(Duration.ZERO), StreamAssert::texts, "no such stream");
        writer.trim("late", 1);
        assertThatStream(reader, "late").texts().containsExactly("2");
        writer.cancel("open");
        assertThatStream(reader, "open").isCancelled();
    }

    private static void assertFails(StreamAssert stream, Consumer<StreamAssert> assertion, String message) {
        assertThatExceptionOfType(AssertionError.class)
                .isThrownBy(() -> assertion.accept(stream))
                .withMessageContaining(message);
    }

    private static ApplicationContext contextOf(TestContextManager test) {
        return test.getTestContext().getApplicationContext();
    }

    private static List<String> schemas() {
        return OWN_SERVER.queryForList("select nspname from pg_namespace", String.class);
    }
}

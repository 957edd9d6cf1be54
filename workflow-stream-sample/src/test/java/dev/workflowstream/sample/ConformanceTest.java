package dev.workflowstream.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.testing.App;
import dev.workflowstream.testing.TestPostgres;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jetty.servlet.JettyServletWebServerFactory;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.servlet.ServletWebServerFactory;
import tools.jackson.databind.json.JsonMapper;

/**
 * Runs the Durable Streams project's own suite and client against the sample, on each servlet container. Needs Node.
 */
@Tag("extended")
@ParameterizedClass
@ValueSource(classes = {TomcatServletWebServerFactory.class, JettyServletWebServerFactory.class})
class ConformanceTest {

    private static final NpmProject PROJECT = new NpmProject(Path.of("src/test/conformance"));

    @TempDir
    static Path scratch;

    private static App app;

    @Parameter
    Class<?> container;

    @BeforeParameterizedClassInvocation
    static void start(Class<?> container) {
        app = new App(new SpringApplicationBuilder(SampleApplication.class, container)
                .profiles("conformance")
                .run(
                        "--server.port=0",
                        "--spring.datasource.url=" + TestPostgres.url(),
                        "--workflow.stream.schema.name=" + TestPostgres.newSchema()));
        assertThat(app.bean(ServletWebServerFactory.class)).isInstanceOf(container);
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        app.close();
    }

    @BeforeAll
    static void install() throws Exception {
        PROJECT.install();
    }

    @Test
    void everyTestOutsideTheForkAndSubscriptionGroupsPasses() throws Exception {
        assertThat(passedBy("conformance")).hasSize(250);
    }

    @Test
    void theStockClientWritesAndReads() throws Exception {
        assertThat(passedBy("client")).hasSize(8);
    }

    private List<String> passedBy(String script) throws Exception {
        Path report = scratch.resolve(script + ".json");
        PROJECT.run(
                Map.of("STREAMS_URL", app.url("")),
                "npm",
                "run",
                script,
                "--",
                "--reporter=default",
                "--reporter=json",
                "--outputFile.json=" + report);
        return JsonMapper.shared()
                .readTree(report)
                .at("/testResults/0/assertionResults")
                .valueStream()
                .filter(test -> test.path("status").asString().equals("passed"))
                .map(test -> test.path("fullName").asString())
                .toList();
    }
}

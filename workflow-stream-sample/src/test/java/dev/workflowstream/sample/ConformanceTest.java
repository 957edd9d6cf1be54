package dev.workflowstream.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.testing.TestPostgres;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.ActiveProfiles;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import tools.jackson.databind.json.JsonMapper;

/** Runs the Durable Streams project's own suite and client against the sample. Needs Node. */
@Tag("extended")
@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
@ActiveProfiles("conformance")
@DirtiesContext
class ConformanceTest {

    private static final NpmProject PROJECT = new NpmProject(Path.of("src/test/conformance"));

    @TempDir
    static Path scratch;

    @LocalServerPort
    int port;

    @DynamicPropertySource
    static void database(DynamicPropertyRegistry properties) {
        String schema = TestPostgres.newSchema();
        properties.add("spring.datasource.url", TestPostgres::url);
        properties.add("workflow.stream.schema.name", () -> schema);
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
                Map.of("STREAMS_URL", "http://127.0.0.1:" + port),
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

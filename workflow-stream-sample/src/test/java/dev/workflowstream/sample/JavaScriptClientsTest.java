package dev.workflowstream.sample;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the tests in {@code src/test/js} on a {@link Stage}. Needs {@code node}, {@code npm}, {@code chromium} and
 * {@code firefox-esr} on the PATH.
 */
@Tag("extended")
@Timeout(300)
class JavaScriptClientsTest {

    private static final NpmProject PROJECT = new NpmProject(Path.of("src/test/js"));

    private static Stage stage;

    @BeforeAll
    static void start(@TempDir Path data) throws Exception {
        PROJECT.install();
        stage = new Stage(data);
    }

    @AfterAll
    static void stop() throws Exception {
        if (stage != null) {
            stage.close();
        }
    }

    @Test
    void thePageWorksInChromiumAndFirefox() throws Exception {
        runTests("page.test.js");
    }

    @Test
    void theChatWorksWithTheAiSdk() throws Exception {
        runTests("chat-ai-sdk.test.js");
    }

    @Test
    void theChatWorksWithTheAgUiClient() throws Exception {
        runTests("chat-ag-ui.test.js");
    }

    @Test
    void theStarterAloneWorksWithTheAiSdk() throws Exception {
        runTests("starter-ai-sdk.test.js");
    }

    @Test
    void stockSseClientsWorkAsTheManualShows() throws Exception {
        runTests("sse.test.js");
    }

    private static void runTests(String file) throws Exception {
        PROJECT.run(stage.environment(), "node", "--test-reporter=spec", file);
    }
}

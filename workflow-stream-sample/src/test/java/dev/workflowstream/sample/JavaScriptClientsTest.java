package dev.workflowstream.sample;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
    void theClientModuleWorksWithUseChatInABrowser() throws Exception {
        runTests("client.test.js");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ai", "ai6", "ai5"})
    void theChatWorksWithTheAiSdk(String alias) throws Exception {
        runTests("chat-ai-sdk.test.js", "--import=./alias.js?ai=" + alias);
    }

    @ParameterizedTest
    @ValueSource(strings = {"@ag-ui/client", "ag-ui-client0"})
    void theChatWorksWithTheAgUiClient(String alias) throws Exception {
        runTests("chat-ag-ui.test.js", "--import=./alias.js?@ag-ui/client=" + alias);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ai=ai", "ai=ai6&@ag-ui/client=ag-ui-client0"})
    void approvalsWorkWithTheStockClients(String aliases) throws Exception {
        runTests("chat-approvals.test.js", "--import=./alias.js?" + aliases);
    }

    @Test
    void theChatWorksWithAssistantUi() throws Exception {
        runTests("chat-assistant-ui.test.js", "--import=./dom.js");
    }

    @Test
    void theChatWorksWithCopilotKit() throws Exception {
        runTests("chat-copilotkit.test.js", "--import=./dom.js");
    }

    @Test
    void theManualOfTheChatsClientsShowsWhatIsTested() throws Exception {
        runTests("chat-clients-manual.test.js");
    }

    @Test
    void theStarterAloneWorksWithTheAiSdk() throws Exception {
        runTests("starter-ai-sdk.test.js");
    }

    @Test
    void stockSseClientsWorkAsTheManualShows() throws Exception {
        runTests("sse.test.js");
    }

    private static void runTests(String file, String... options) throws Exception {
        List<String> command = new ArrayList<>(List.of("node", "--test-reporter=spec"));
        command.addAll(List.of(options));
        command.add(file);
        PROJECT.run(stage.environment(), command.toArray(String[]::new));
    }
}

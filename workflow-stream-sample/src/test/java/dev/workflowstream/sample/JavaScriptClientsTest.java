package dev.workflowstream.sample;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.workflowstream.StreamWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Runs the tests in {@code src/test/js} against two nodes. They steer the agent and restart the first node through a
 * control server. Needs {@code node}, {@code npm}, {@code chromium} and {@code firefox-esr} on the PATH.
 */
@Tag("extended")
@Timeout(300)
class JavaScriptClientsTest {

    private static final NpmProject PROJECT = new NpmProject(Path.of("src/test/js"));

    private static Deployment deployment;
    private static volatile ConfigurableApplicationContext node;
    private static ConfigurableApplicationContext otherNode;
    private static HttpServer control;
    private static int port;

    @BeforeAll
    static void start() throws Exception {
        PROJECT.install();
        deployment = new Deployment();
        node = deployment.start(0);
        port = Deployment.port(node);
        otherNode = deployment.start(0);
        control = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        control.createContext("/", JavaScriptClientsTest::obey);
        control.start();
    }

    @AfterAll
    static void stop() {
        if (control != null) {
            control.stop(0);
        }
        if (deployment != null) {
            deployment.close();
        }
    }

    @Test
    void thePageWorksInChromium() throws Exception {
        runTests("page.test.js");
    }

    @Test
    void theAiSdkSendsResumesAndStops() throws Exception {
        runTests("ai-sdk.test.js");
    }

    @Test
    void stockSseClientsWorkAsTheManualShows() throws Exception {
        runTests("sse.test.js");
    }

    private static void obey(HttpExchange exchange) throws IOException {
        JsonNode arguments = JsonMapper.shared().readTree(exchange.getRequestBody());
        String subject = arguments.path(0).asString("");
        StreamWriter writer = otherNode.getBean(StreamWriter.class);
        Object result = true;
        switch (exchange.getRequestURI().getPath()) {
            case "/answer" -> {
                List<String> tokens = deployment.agent.wholeAnswer(subject);
                result = Map.of(
                        "half", String.join("", tokens.subList(0, GatedAgent.BEFORE_GATE)),
                        "whole", String.join("", tokens));
            }
            case "/continue" -> deployment.agent.gate(subject).complete(null);
            case "/throw" -> deployment.agent.gate(subject).completeExceptionally(new IOException("a secret"));
            case "/isCutOff" -> result = deployment.agent.gate(subject).isCancelled();
            case "/append" -> writer.append(subject, arguments.get(1).asString());
            case "/complete" -> writer.complete(subject);
            case "/shutDown" -> node.close();
            case "/startUp" -> node = node.isActive() ? node : deployment.start(port);
            default -> throw new IllegalArgumentException("Unknown command " + exchange.getRequestURI());
        }
        exchange.sendResponseHeaders(200, 0);
        JsonMapper.shared().writeValue(exchange.getResponseBody(), result);
    }

    private static void runTests(String file) throws Exception {
        PROJECT.run(
                Map.of(
                        "APP_URL", "http://127.0.0.1:" + port,
                        "OTHER_NODE_URL", Deployment.url(otherNode),
                        "CONTROL_URL",
                                "http://127.0.0.1:" + control.getAddress().getPort()),
                "node",
                "--test-reporter=spec",
                file);
    }
}

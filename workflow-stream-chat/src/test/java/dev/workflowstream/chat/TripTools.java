package dev.workflowstream.chat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.security.core.context.SecurityContextHolder;

/** Tools for both Spring AI and LangChain4j, which note their calls. */
class TripTools {

    static final String SECRET = "password=hunter2";

    record Forecast(String city, int degrees) {}

    /** The input of the page's tool {@code confirm}. */
    record Confirmation(String question) {}

    final List<String> asked = new CopyOnWriteArrayList<>();
    final CountDownLatch radarStarted = new CountDownLatch(1);
    final CountDownLatch radarMayEnd = new CountDownLatch(1);
    final CountDownLatch radarInterrupted = new CountDownLatch(1);

    @Tool
    @dev.langchain4j.agent.tool.Tool
    Forecast forecast(String city) {
        asked.add(city);
        return new Forecast(city, 21);
    }

    @Tool
    @dev.langchain4j.agent.tool.Tool
    String radar() throws InterruptedException {
        ToolInvocation.current().progress(Map.of("percent", 50));
        radarStarted.countDown();
        try {
            radarMayEnd.await();
        } catch (InterruptedException e) {
            radarInterrupted.countDown();
            throw e;
        }
        ToolInvocation.current().progress(Map.of("percent", 100));
        return "clear";
    }

    @Tool
    @dev.langchain4j.agent.tool.Tool
    String tides() {
        throw new IllegalStateException(SECRET);
    }

    @Tool
    @dev.langchain4j.agent.tool.Tool
    String archive() throws IOException {
        throw new IOException(SECRET);
    }

    @Tool
    @dev.langchain4j.agent.tool.Tool
    String book() {
        throw new ToolFailure("Sold out");
    }

    @Tool
    @dev.langchain4j.agent.tool.Tool
    Map<String, String> whoAsks() {
        ToolInvocation invocation = ToolInvocation.current();
        return Map.of(
                "call",
                invocation.callId(),
                "user",
                invocation.turn().asker().name(),
                "trace",
                String.valueOf(ChatNode.TRACE.get()));
    }

    @Tool
    @dev.langchain4j.agent.tool.Tool
    String signedIn() {
        return SecurityContextHolder.getContext().getAuthentication().getName();
    }

    @Tool(returnDirect = true)
    String warning() {
        return "Storm";
    }

    @NeedsApproval
    @Tool
    @dev.langchain4j.agent.tool.Tool
    String cancelTrip(String city) {
        asked.add(
                "cancel " + city + " by " + ToolInvocation.current().approver().name());
        return "Cancelled";
    }
}

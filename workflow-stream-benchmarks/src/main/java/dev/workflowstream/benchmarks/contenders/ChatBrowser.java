package dev.workflowstream.benchmarks.contenders;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.benchmarks.harness.Text;
import dev.workflowstream.benchmarks.harness.Timing;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.util.Assert;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Makes {@code useChat}'s requests to a {@link ChatServer}, and checks each response. It blocks, so no hand-off is
 * timed.
 */
public record ChatBrowser(int port) {

    public static final int PAGE = 50;

    private static final JsonMapper JSON = JsonMapper.shared();
    private static final String QUESTION = Text.start(120);

    /** Reads the whole answer, and returns the milliseconds until its first token. */
    public double ask(String route, String chat, int pauseMillis) throws IOException {
        var parts = List.of(Map.of("type", "text", "text", QUESTION));
        var question = Map.of("id", UUID.randomUUID(), "role", "user", "parts", parts);
        byte[] body = JSON.writeValueAsBytes(
                Map.of("id", chat, "messages", List.of(question), ChatServer.PAUSE, pauseMillis));

        long began = System.nanoTime();
        HttpURLConnection request = open(route);
        request.setRequestProperty("Content-Type", "application/json");
        request.setDoOutput(true);
        try (OutputStream out = request.getOutputStream()) {
            out.write(body);
        }
        long firstToken = 0;
        StringBuilder text = new StringBuilder();
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(request.getInputStream(), UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.contains("\"text-delta\"")) {
                    firstToken = text.isEmpty() ? System.nanoTime() : firstToken;
                    text.append(JSON.readTree(line.substring("data:".length()))
                            .path("delta")
                            .asString());
                }
            }
        }
        Assert.state(ChatServer.ANSWER.contentEquals(text), () -> route + " gave a wrong answer: " + text);
        return (firstToken - began) / 1e6;
    }

    /** Returns the milliseconds until a chat's last page of messages has arrived. */
    public double load(String chat) throws IOException {
        long began = System.nanoTime();
        byte[] body;
        try (var in = open(ChatServer.CHAT + "/" + chat + "/messages").getInputStream()) {
            body = in.readAllBytes();
        }
        double millis = (System.nanoTime() - began) / 1e6;

        JsonNode messages = JSON.readTree(body);
        String texts = String.join("", messages.findValuesAsString("text"));
        Assert.state(
                messages.size() == PAGE && texts.equals((QUESTION + ChatServer.ANSWER).repeat(PAGE / 2)),
                () -> "Read wrong messages of " + chat);
        return millis;
    }

    private HttpURLConnection open(String path) throws IOException {
        var request = (HttpURLConnection)
                URI.create("http://127.0.0.1:" + port + path).toURL().openConnection(Proxy.NO_PROXY);
        request.setReadTimeout((int) Timing.PATIENCE.toMillis());
        return request;
    }
}

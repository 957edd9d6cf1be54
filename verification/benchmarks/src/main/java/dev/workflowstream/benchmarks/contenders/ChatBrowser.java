package dev.workflowstream.benchmarks.contenders;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.benchmarks.harness.Timing;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/**
 * Makes one user's requests to a {@link ChatServer}, and throws if one is refused or an answer is wrong. It blocks, so no
 * hand-off is timed. A path is what follows {@code /api/chat}.
 */
public record ChatBrowser(int port, String user) {

    private static final JsonMapper JSON = JsonMapper.shared();

    /** Asks a question and reads the whole answer. Returns the milliseconds until its first token. */
    public double ask(String chat) throws IOException {
        var parts = List.of(Map.of("type", "text", "text", ChatServer.QUESTION));
        var question = Map.of("id", UUID.randomUUID(), "role", "user", "parts", parts);
        byte[] body = JSON.writeValueAsBytes(Map.of("id", chat, "messages", List.of(question)));
        long began = System.nanoTime();
        HttpURLConnection request = open("");
        request.setRequestProperty("Content-Type", "application/json");
        request.setDoOutput(true);
        try (OutputStream out = request.getOutputStream()) {
            out.write(body);
        }
        long firstToken = began;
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
        Assert.state(ChatServer.ANSWER.contentEquals(text), "A wrong answer");
        return (firstToken - began) / 1e6;
    }

    /** Returns the milliseconds until it has the whole page, whose ids it then checks. */
    public double page(String path, List<String> ids) throws IOException {
        long began = System.nanoTime();
        try (InputStream in = open(path).getInputStream()) {
            byte[] body = in.readAllBytes();
            double millis = (System.nanoTime() - began) / 1e6;
            Assert.state(JSON.readTree(body).findValuesAsString("id").equals(ids), "A wrong page");
            return millis;
        }
    }

    private HttpURLConnection open(String path) throws IOException {
        URI uri = URI.create("http://127.0.0.1:" + port + "/api/chat" + path);
        var request = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
        request.setRequestProperty(ChatServer.USER, user);
        request.setReadTimeout((int) Timing.PATIENCE.toMillis());
        return request;
    }
}

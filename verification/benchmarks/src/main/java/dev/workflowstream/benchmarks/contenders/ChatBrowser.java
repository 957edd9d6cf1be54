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
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/**
 * Makes one user's requests to a {@link ChatServer}, and throws if one is refused. It blocks, so no hand-off is timed.
 * A path is what follows {@code /api/chat}.
 */
public record ChatBrowser(int port, String user) {

    private static final JsonMapper JSON = JsonMapper.shared();

    /** {@link HttpURLConnection} cannot send a PATCH. */
    private static final HttpClient PATCHER =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** An answer whose first token has come. */
    public static final class Answer {

        public final double firstTokenMillis;
        private final BufferedReader lines;
        private final StringBuilder text = new StringBuilder();

        private Answer(long began, InputStream body) throws IOException {
            lines = new BufferedReader(new InputStreamReader(body, UTF_8));
            String first = nextToken();
            firstTokenMillis = (System.nanoTime() - began) / 1e6;
            Assert.state(!first.isEmpty(), "The answer has no token");
            add(first);
        }

        /** Reads to the end. */
        public String text() throws IOException {
            try (lines) {
                for (String event = nextToken(); !event.isEmpty(); event = nextToken()) {
                    add(event);
                }
            }
            return text.toString();
        }

        private String nextToken() throws IOException {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.contains("\"text-delta\"")) {
                    return line;
                }
            }
            return "";
        }

        private void add(String event) {
            text.append(JSON.readTree(event.substring("data:".length()))
                    .path("delta")
                    .asString());
        }
    }

    public Answer ask(String chat, int pauseMillis) throws IOException {
        var parts = List.of(Map.of("type", "text", "text", ChatServer.QUESTION));
        var question = Map.of("id", UUID.randomUUID(), "role", "user", "parts", parts);
        byte[] body = JSON.writeValueAsBytes(
                Map.of("id", chat, "messages", List.of(question), ChatServer.PAUSE, pauseMillis));
        return new Answer(System.nanoTime(), post("", "application/json", body));
    }

    /** Begins a chat with so many messages, and returns its id. */
    public String newChat(int messages) throws IOException {
        String chat = UUID.randomUUID().toString();
        send("POST", "/" + chat + "/fill/" + messages);
        return chat;
    }

    public Answer resume(String chat) throws IOException {
        return new Answer(System.nanoTime(), open("GET", "/" + chat + "/stream").getInputStream());
    }

    public void rename(String chat, String title) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(uri("/" + chat))
                .headers(ChatServer.USER, user, "Content-Type", "application/json")
                .method("PATCH", HttpRequest.BodyPublishers.ofString("{\"title\":\"" + title + "\"}"))
                .build();
        HttpResponse<String> response = PATCHER.send(request, HttpResponse.BodyHandlers.ofString());
        Assert.state(response.statusCode() < 300, response::body);
    }

    /** Returns the file's path. */
    public String upload(String chat, byte[] file) throws IOException {
        String url = JSON.readTree(post("/" + chat + "/files", "application/pdf", file))
                .path("url")
                .asString();
        return url.substring("/api/chat".length());
    }

    /** Returns the whole body. */
    public byte[] send(String method, String path) throws IOException {
        try (InputStream in = open(method, path).getInputStream()) {
            return in.readAllBytes();
        }
    }

    private InputStream post(String path, String type, byte[] body) throws IOException {
        HttpURLConnection request = open("POST", path);
        request.setRequestProperty("Content-Type", type);
        request.setDoOutput(true);
        try (OutputStream out = request.getOutputStream()) {
            out.write(body);
        }
        return request.getInputStream();
    }

    private HttpURLConnection open(String method, String path) throws IOException {
        var request = (HttpURLConnection) uri(path).toURL().openConnection(Proxy.NO_PROXY);
        request.setRequestMethod(method);
        request.setRequestProperty(ChatServer.USER, user);
        request.setReadTimeout((int) Timing.PATIENCE.toMillis());
        return request;
    }

    private URI uri(String path) {
        return URI.create("http://127.0.0.1:" + port + "/api/chat" + path);
    }
}

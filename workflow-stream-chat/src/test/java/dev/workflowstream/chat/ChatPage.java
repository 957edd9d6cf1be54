package dev.workflowstream.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The requests of one user's page for one chat. */
record ChatPage(String server, String chatId, String user) {

    private static final JsonMapper JSON = JsonMapper.shared();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** A response whose head has come. */
    static final class Response {

        final int status;
        final String contentType;
        final HttpHeaders headers;
        private final InputStream bytes;
        private final BufferedReader body;
        private final List<JsonNode> events = new ArrayList<>();

        private Response(HttpResponse<InputStream> response) {
            status = response.statusCode();
            contentType = response.headers().firstValue("Content-Type").orElse("");
            headers = response.headers();
            bytes = response.body();
            body = new BufferedReader(new InputStreamReader(response.body(), UTF_8));
        }

        JsonNode json() {
            return JSON.readTree(body);
        }

        byte[] bytes() throws IOException {
            assertThat(status).isEqualTo(200);
            return bytes.readAllBytes();
        }

        /** Reads on until an event of this type has come. */
        Response until(String type) {
            assertThat(status).isEqualTo(200);
            boolean came = body.lines()
                    .filter(line -> line.startsWith("data: {"))
                    .map(line -> JSON.readTree(line.substring("data: ".length())))
                    .anyMatch(event ->
                            events.add(event) && event.path("type").asString().equals(type));
            assertThat(came || type.isEmpty()).as("%s in %s", type, events).isTrue();
            return this;
        }

        /** Reads on to the next heartbeat, and returns whether one came. */
        boolean untilHeartbeat() {
            return body.lines().anyMatch(":"::equals);
        }

        /** The events that have been read. */
        List<JsonNode> seen() {
            return events;
        }

        /** Reads to the end. */
        List<JsonNode> events() {
            return until("").events;
        }

        List<String> types() {
            return values("type");
        }

        List<String> values(String field) {
            return events().stream()
                    .filter(event -> event.has(field))
                    .map(event -> event.path(field).asString())
                    .toList();
        }

        String text() {
            return String.join("", values("delta"));
        }

        String messageId() {
            return values("messageId").get(0);
        }

        void close() throws IOException {
            body.close();
        }

        void isRefused(int expected, String cause) {
            assertThat(status).isEqualTo(expected);
            assertThat(json().path("detail").asString()).contains(cause);
        }
    }

    static Map<String, Object> question(String id, String text) {
        return Map.of("id", id, "role", "user", "parts", List.of(Map.of("type", "text", "text", text)));
    }

    static Map<String, Object> question(String id, Object... parts) {
        return Map.of("id", id, "role", "user", "parts", parts);
    }

    static JsonNode json(String text) {
        return JSON.readTree(text);
    }

    Response ask(String id, String text) {
        return submit(question(id, text));
    }

    /** Sends a question, and closes the connection when the stage completes. */
    void askAndLeave(String id, String text, CompletableFuture<?> when) {
        String body = JSON.writeValueAsString(Map.of("id", chatId, "message", question(id, text)));
        var response = HTTP.sendAsync(
                posting("/api/chat", "application/json", body).build(), HttpResponse.BodyHandlers.discarding());
        when.join();
        response.cancel(true);
    }

    Response submit(Object... messages) {
        return post("/api/chat", Map.of("id", chatId, "trigger", "submit-message", "messages", messages));
    }

    Response edit(String id, String text) {
        return post("/api/chat", Map.of("id", chatId, "messageId", id, "messages", List.of(question(id, text))));
    }

    Response regenerate(String id, String text) {
        return post(
                "/api/chat",
                Map.of("id", chatId, "trigger", "regenerate-message", "messages", List.of(question(id, text))));
    }

    /** As {@code regenerate({ messageId })} does. */
    Response regenerate(String id, String text, String messageId) {
        return send(Map.of("trigger", "regenerate-message", "messageId", messageId), question(id, text));
    }

    /** Sends messages with further fields. */
    Response send(Map<String, ?> fields, Object... messages) {
        Map<String, Object> body = new HashMap<>(fields);
        body.putAll(Map.of("id", chatId, "messages", messages));
        return post("/api/chat", body);
    }

    Response run(String runId, Object... messages) {
        return post("/api/ag-ui", Map.of("threadId", chatId, "runId", runId, "messages", messages));
    }

    Response resume() {
        return get("chat", "stream");
    }

    Response stop() {
        return post(path("chat", "stop"), "text/plain", "");
    }

    JsonNode list(String query) {
        Response response = get("/api/chat" + query);
        assertThat(response.status).isEqualTo(200);
        return response.json();
    }

    Response rename(Object title) {
        return send(request(chatPath())
                .header("Content-Type", "application/json")
                .method(
                        "PATCH",
                        HttpRequest.BodyPublishers.ofByteArray(JSON.writeValueAsBytes(Map.of("title", title)))));
    }

    Response delete() {
        return send(request(chatPath()).DELETE());
    }

    Response upload(String query, String type, HttpRequest.BodyPublisher content) {
        return send(request(path("chat", "files" + query))
                .header("Content-Type", type)
                .POST(content));
    }

    Response get(String path) {
        return send(request(path));
    }

    private String chatPath() {
        return path("chat", "").replaceFirst("/$", "");
    }

    JsonNode messages(String query) {
        Response response = get("chat", "messages" + query);
        assertThat(response.status).isEqualTo(200);
        return response.json();
    }

    /** The text of each message that the history gives. */
    List<String> texts(String query) {
        return messages(query)
                .valueStream()
                .map(message -> String.join("", message.findValuesAsString("text")))
                .toList();
    }

    List<String> texts() {
        return texts("");
    }

    Response get(String dialect, String rest) {
        return send(request(path(dialect, rest)));
    }

    Response post(String path, Object body) {
        return post(path, "application/json", new String(JSON.writeValueAsBytes(body), UTF_8));
    }

    Response post(String path, String type, String body) {
        return send(posting(path, type, body));
    }

    private HttpRequest.Builder posting(String path, String type, String body) {
        return request(path).header("Content-Type", type).POST(HttpRequest.BodyPublishers.ofString(body));
    }

    String path(String dialect, String rest) {
        return "/api/" + dialect + "/" + URLEncoder.encode(chatId, UTF_8).replace("+", "%20") + "/" + rest;
    }

    HttpRequest.Builder request(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(server + path));
        return user == null ? request : request.header("User", user);
    }

    private static Response send(HttpRequest.Builder request) {
        return new Response(HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofInputStream())
                .join());
    }

    /** Sends decisions as the AI SDK does: with the answer, whose tool parts have them. */
    Response decide(JsonNode answer, boolean approved) {
        ObjectNode sent = (ObjectNode) answer.deepCopy();
        sent.path("parts")
                .valueStream()
                .filter(part -> part.path("state").asString("").equals("approval-requested"))
                .forEach(part -> ((ObjectNode) part)
                        .put("state", "approval-responded")
                        .withObjectProperty("approval")
                        .put("approved", approved));
        return submit(sent);
    }

    Response put(String path, String text) {
        return send(request(path).header("Content-Type", "text/plain").PUT(HttpRequest.BodyPublishers.ofString(text)));
    }

    Response withdraw(String questionId) {
        return send(request(path("chat", "queue/" + questionId)).DELETE());
    }
}

package dev.workflowstream.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.testing.SseClient;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The requests that curl would make. */
final class Http {

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    record Reply(int status, String text) {

        JsonNode body() {
            return JsonMapper.shared().readTree(text);
        }
    }

    private Http() {}

    static Reply get(String url) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(URI.create(url)));
    }

    static Reply post(String url) throws IOException, InterruptedException {
        return post(url, "text/plain", "");
    }

    static Reply post(String url, String type, String body) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(URI.create(url))
                .header("Content-Type", type)
                .POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    static Reply startRun(String url, String prompt) throws IOException, InterruptedException {
        return post(url, "application/x-www-form-urlencoded", "prompt=" + URLEncoder.encode(prompt, UTF_8));
    }

    /** The chunks of a text stream among its events. */
    static List<String> texts(List<SseClient.Event> events) {
        return events.stream()
                .filter(event -> event.name() == null && event.data() != null)
                .map(event -> JsonMapper.shared().readValue(event.data(), String.class))
                .toList();
    }

    private static Reply send(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> response = CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
        return new Reply(response.statusCode(), response.body());
    }
}

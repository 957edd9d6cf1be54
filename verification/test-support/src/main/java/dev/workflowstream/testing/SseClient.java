package dev.workflowstream.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads one response as server-sent events, the way a browser parses them. */
public final class SseClient implements AutoCloseable {

    static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** One frame. A field that it lacks is null. */
    public record Event(
            @Nullable String name,
            @Nullable String id,
            @Nullable String data,
            @Nullable String retry) {}

    private final HttpResponse<InputStream> response;
    private final BufferedReader lines;

    private SseClient(HttpResponse<InputStream> response) {
        this.response = response;
        this.lines = new BufferedReader(new InputStreamReader(response.body(), UTF_8));
    }

    /** Returns when the head has arrived. */
    public static SseClient get(String url, @Nullable String lastEventId) throws IOException, InterruptedException {
        return get(HTTP, url, lastEventId);
    }

    /** The same through a client of the caller's, such as one that speaks HTTP/2. */
    public static SseClient get(HttpClient http, String url, @Nullable String lastEventId)
            throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url)).header("Accept", "text/event-stream");
        return get(http, request, lastEventId);
    }

    /** The same for a request with headers of the caller's. */
    public static SseClient get(HttpRequest.Builder request, @Nullable String lastEventId)
            throws IOException, InterruptedException {
        return get(HTTP, request, lastEventId);
    }

    private static SseClient get(HttpClient http, HttpRequest.Builder request, @Nullable String lastEventId)
            throws IOException, InterruptedException {
        if (lastEventId != null) {
            request.header("Last-Event-ID", lastEventId);
        }
        return new SseClient(http.send(request.build(), HttpResponse.BodyHandlers.ofInputStream()));
    }

    public int status() {
        return response.statusCode();
    }

    public HttpClient.Version version() {
        return response.version();
    }

    /** Its values, joined by commas; empty if there is none. */
    public String header(String name) {
        return String.join(", ", response.headers().allValues(name));
    }

    /** The next whole frame, or null after a clean close. Throws if the connection was cut. */
    public @Nullable Event next() throws IOException {
        Map<String, String> fields = new HashMap<>();
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            if (line.isEmpty()) {
                return new Event(fields.get("event"), fields.get("id"), fields.get("data"), fields.get("retry"));
            }
            String[] field = line.split(": ?", 2);
            fields.merge(field[0], field.length > 1 ? field[1] : "", (earlier, later) -> earlier + "\n" + later);
        }
        return null;
    }

    /** The next line as it is, which is how to see a heartbeat. Null after a clean close. */
    public @Nullable String line() throws IOException {
        return lines.readLine();
    }

    /** Every frame up to a clean close. */
    public List<Event> rest() throws IOException {
        List<Event> events = new ArrayList<>();
        for (Event event = next(); event != null; event = next()) {
            events.add(event);
        }
        return events;
    }

    /** The rest of the body, unparsed. */
    public String text() {
        return lines.lines().collect(Collectors.joining("\n"));
    }

    @Override
    public void close() throws IOException {
        response.body().close();
    }
}

package dev.workflowstream.protocol;

import static dev.workflowstream.testing.Waiters.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.internal.http.DeliveryRegistry;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.SseClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** A node as a client of the protocol sees it. */
record Endpoint(App app, String path) {

    record Answer(HttpResponse<byte[]> response) {

        int status() {
            return response.statusCode();
        }

        String text() {
            return new String(response.body(), UTF_8);
        }

        String header(String header) {
            return response.headers().firstValue(header).orElse("");
        }
    }

    StreamReader reader() {
        return app.bean(StreamReader.class);
    }

    StreamWriter writer() {
        return app.bean(StreamWriter.class);
    }

    String url(String rest) {
        return app.url(path + rest);
    }

    CompletableFuture<Answer> start(String method, String rest, byte[] body, String... headers) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(url(rest))).method(method, BodyPublishers.ofByteArray(body));
        return App.HTTP
                .sendAsync(
                        (headers.length == 0 ? request : request.headers(headers)).build(), BodyHandlers.ofByteArray())
                .thenApply(Answer::new);
    }

    Answer send(String method, String rest, String body, String... headers) {
        return start(method, rest, body.getBytes(UTF_8), headers).join();
    }

    Answer get(String rest, String... headers) {
        return send("GET", rest, "", headers);
    }

    SseClient events(String stream, String offset) throws IOException, InterruptedException {
        return SseClient.get(url(stream + "?live=sse&offset=" + offset), null);
    }

    /** The data of a closed stream's events, each of which must have its control event. */
    List<String> dataEvents(String stream) throws IOException, InterruptedException {
        try (SseClient events = events(stream, "-1")) {
            List<SseClient.Event> all = events.rest();
            assertThat(all.stream().map(SseClient.Event::name).collect(Collectors.joining(" ")))
                    .matches("((data )?control ?)+");
            return all.stream()
                    .filter(event -> "data".equals(event.name()))
                    .map(SseClient.Event::data)
                    .toList();
        }
    }

    Socket open(String request) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(64 * 1024);
        socket.setSoTimeout((int) PATIENCE.toMillis());
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), app.port()));
        socket.getOutputStream().write(request.getBytes(UTF_8));
        return socket;
    }

    int statusOf(String request) throws IOException {
        try (Socket socket = open(request)) {
            return Integer.parseInt(new String(socket.getInputStream().readNBytes(12), UTF_8).substring(9));
        }
    }

    void awaitResponses(int count) {
        await().until(() -> app.bean(DeliveryRegistry.class).count() == count);
    }
}

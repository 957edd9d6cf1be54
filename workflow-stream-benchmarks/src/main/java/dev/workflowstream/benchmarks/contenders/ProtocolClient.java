package dev.workflowstream.benchmarks.contenders;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.benchmarks.harness.Child;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Workspace;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.Assert;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

/** A client of any Durable Streams server on loopback, for binary streams. */
public final class ProtocolClient implements Store {

    @SuppressWarnings("ArrayRecordComponent")
    private record Reply(HttpHeaders headers, byte[] body) {

        String nextOffset() {
            return headers.get("Stream-Next-Offset");
        }
    }

    private final HttpClient client;

    public ProtocolClient(Stage stage, int port) {
        ConnectionProvider connections = ConnectionProvider.create("protocol", 128);
        stage.own(connections::dispose);
        client = HttpClient.create(connections)
                .baseUrl("http://127.0.0.1:" + port + "/v1/stream")
                .headers(headers -> headers.set("Content-Type", "application/octet-stream"));
    }

    /** Starts the npm package's server, and returns a client of it. */
    public static ProtocolClient reference(Stage stage) throws Exception {
        String directory = Workspace.directory("durable-streams").toString();
        Child server = stage.own(new Child("durable-streams", List.of("node", "peers/durable-streams.js", directory)));
        return new ProtocolClient(stage, server.next().path("port").asInt());
    }

    /** Deletes the streams afterwards, because the reference server fails appends once it has 100 files open. */
    @Override
    public double write(Shape shape, Writing writing) {
        String run = Writing.newRun();
        double rate = write(run, shape, writing);
        Writing.names(run, writing.streams()).forEach(stream -> call(HttpMethod.DELETE, stream, new byte[0]));
        return rate;
    }

    @Override
    public void create(String stream) {
        call(HttpMethod.PUT, stream, new byte[0]);
    }

    @Override
    public void append(String stream, List<byte[]> chunks) {
        chunks.forEach(chunk -> call(HttpMethod.POST, stream, chunk));
    }

    @Override
    public void read(String stream, Shape shape, int start, Predicate<byte[]> sink) {
        Assert.isTrue(start == 0, "Offsets are opaque");
        for (String offset = "-1"; ; ) {
            Reply reply = call(HttpMethod.GET, stream + "?offset=" + offset, new byte[0]);
            if (!split(reply.body, shape.size()).allMatch(sink) || reply.headers.contains("Stream-Up-To-Date")) {
                return;
            }
            offset = reply.nextOffset();
        }
    }

    /** Long-polls until it has handed over that many chunks. */
    public void follow(String stream, Shape shape, Consumer<byte[]> sink) {
        String offset = "-1";
        for (int bytes = 0; bytes < shape.count() * shape.size(); ) {
            Reply reply = call(HttpMethod.GET, stream + "?live=long-poll&offset=" + offset, new byte[0]);
            split(reply.body, shape.size()).forEach(sink);
            bytes += reply.body.length;
            offset = reply.nextOffset();
        }
    }

    /** The protocol does not keep the boundaries of binary chunks. */
    private static Stream<byte[]> split(byte[] body, int size) {
        return IntStream.iterate(0, at -> at < body.length, at -> at + size)
                .mapToObj(at -> Arrays.copyOfRange(body, at, Math.min(body.length, at + size)));
    }

    private Reply call(HttpMethod method, String path, byte[] body) {
        return requireNonNull(client.request(method)
                .uri("/" + path)
                .send(Mono.just(Unpooled.wrappedBuffer(body)))
                .responseSingle((response, content) -> {
                    Assert.state(response.status().code() < 300, () -> method + " " + path + ": " + response.status());
                    return content.asByteArray()
                            .defaultIfEmpty(new byte[0])
                            .map(bytes -> new Reply(response.responseHeaders(), bytes));
                })
                .block(Timing.PATIENCE));
    }
}

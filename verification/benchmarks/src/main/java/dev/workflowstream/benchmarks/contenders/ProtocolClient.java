package dev.workflowstream.benchmarks.contenders;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.benchmarks.harness.Child;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Workspace;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** A client of any Durable Streams server on loopback, for binary streams. */
public final class ProtocolClient implements Store {

    @SuppressWarnings("ArrayRecordComponent")
    private record Reply(@Nullable String nextOffset, boolean upToDate, byte[] body) {}

    static {
        System.setProperty("http.maxConnections", "128");
    }

    private final String base;

    public ProtocolClient(int port) {
        base = "http://127.0.0.1:" + port + "/v1/stream/";
    }

    /** Starts the npm package's server, and returns a client of it. */
    public static ProtocolClient reference(Stage stage) throws Exception {
        String directory = Workspace.directory("durable-streams").toString();
        Child server = stage.own(new Child("durable-streams", List.of("node", "peers/durable-streams.js", directory)));
        return new ProtocolClient(server.next().path("port").asInt());
    }

    /** Deletes the streams afterwards, because the reference server fails appends once it has 100 files open. */
    @Override
    public double write(Shape shape, Writing writing) {
        String run = Writing.newRun();
        double rate = write(run, shape, writing);
        Writing.names(run, writing.writers()).forEach(stream -> call("DELETE", stream, new byte[0]));
        return rate;
    }

    @Override
    public void create(String stream) {
        call("PUT", stream, new byte[0]);
    }

    @Override
    public void append(String stream, List<byte[]> chunks) {
        chunks.forEach(chunk -> call("POST", stream, chunk));
    }

    @Override
    public void read(String stream, Shape shape, int start, Predicate<byte[]> sink) {
        Assert.isTrue(start == 0, "Offsets are opaque");
        for (String offset = "-1"; ; ) {
            Reply reply = call("GET", stream + "?offset=" + offset, new byte[0]);
            if (!split(reply.body, shape.size()).allMatch(sink) || reply.upToDate) {
                return;
            }
            offset = requireNonNull(reply.nextOffset);
        }
    }

    /** The protocol does not keep the boundaries of binary chunks. */
    private static Stream<byte[]> split(byte[] body, int size) {
        return IntStream.iterate(0, at -> at < body.length, at -> at + size)
                .mapToObj(at -> Arrays.copyOfRange(body, at, Math.min(body.length, at + size)));
    }

    /** The JDK's plainest client, because every cycle that it takes is lost to the server. */
    private Reply call(String method, String path, byte[] body) {
        try {
            HttpURLConnection http =
                    (HttpURLConnection) URI.create(base + path).toURL().openConnection();
            http.setRequestMethod(method);
            http.setReadTimeout((int) Timing.PATIENCE.toMillis());
            http.setRequestProperty("Content-Type", "application/octet-stream");
            if (body.length > 0) {
                http.setDoOutput(true);
                http.getOutputStream().write(body);
            }
            try (InputStream content = http.getInputStream()) {
                return new Reply(
                        http.getHeaderField("Stream-Next-Offset"),
                        http.getHeaderField("Stream-Up-To-Date") != null,
                        read(content, http.getContentLength()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(method + " " + path, e);
        }
    }

    private static byte[] read(InputStream content, int length) throws IOException {
        if (length < 0) {
            return content.readAllBytes();
        }
        byte[] body = new byte[length];
        new DataInputStream(content).readFully(body);
        return body;
    }
}

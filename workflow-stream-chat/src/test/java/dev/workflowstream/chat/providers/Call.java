package dev.workflowstream.chat.providers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A request that a mock has got, and its connection. One thread writes the response, and any may look on. */
public final class Call {

    public final ModelRequest request;

    final Wire wire;
    final Wire.Encoder encoder;

    private final Socket socket;
    private final long cameAt = System.nanoTime();
    private final CountDownLatch abandoned = new CountDownLatch(1);
    private boolean begun;
    private volatile boolean ended;

    Call(Wire wire, ModelRequest request, Socket socket) {
        this.wire = wire;
        this.encoder = wire.encoder();
        this.request = request;
        this.socket = socket;
    }

    /** Whether the client closes the connection before the response has ended. */
    public boolean isClosedByClientWithin(Duration time) throws InterruptedException {
        return abandoned.await(time.toMillis(), TimeUnit.MILLISECONDS);
    }

    public Duration since(Call earlier) {
        return Duration.ofNanos(cameAt - earlier.cameAt);
    }

    void closed() {
        if (!ended) {
            abandoned.countDown();
        }
    }

    void send(String events) throws IOException {
        if (!begun) {
            begun = true;
            write(head(200, wire.contentType()) + "Transfer-Encoding: chunked\r\n\r\n");
            send(encoder.begin());
        }
        if (!events.isEmpty()) {
            write("%x\r\n%s\r\n".formatted(events.getBytes(UTF_8).length, events));
        }
    }

    void end(String events) throws IOException {
        ended = true;
        send(events);
        write("0\r\n\r\n");
    }

    void refuse(int status, String headers, String body) throws IOException {
        ended = true;
        write(head(status, "application/json")
                + headers
                + "Content-Length: %d\r\n\r\n%s".formatted(body.getBytes(UTF_8).length, body));
    }

    void cut() throws IOException {
        ended = true;
        socket.close();
    }

    private static String head(int status, String type) {
        return "HTTP/1.1 %d Mock\r\nContent-Type: %s\r\nConnection: close\r\n".formatted(status, type);
    }

    private void write(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(UTF_8));
    }
}

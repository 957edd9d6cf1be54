package dev.workflowstream.benchmarks.contenders;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

/**
 * An SSE client that holds no thread. Like a browser's, it reconnects from the last id after the server's delay, until
 * the end event. Only the current connection's event loop touches it.
 */
public final class EventSource {

    private static final HttpClient CLIENT =
            HttpClient.create(ConnectionProvider.newConnection()).host("127.0.0.1");

    private final Consumer<byte[]> sink;
    private final ByteBuf unread = Unpooled.buffer();
    private byte[] lastId = {};
    private byte[] id = {};
    private byte @Nullable [] data;
    private String event = "";
    private Duration retry = Duration.ofSeconds(1);
    private boolean ended;
    private int searched;

    private EventSource(Consumer<byte[]> sink) {
        this.sink = sink;
    }

    /** Hands over the data of each unnamed event, which must be one line. */
    public static Mono<Void> follow(int port, String path, Consumer<byte[]> sink) {
        return new EventSource(sink).connect(CLIENT.port(port), path);
    }

    private Mono<Void> connect(HttpClient client, String path) {
        unread.clear();
        searched = 0;
        id = lastId;
        data = null;
        event = "";
        return client.headers(headers -> {
                    if (lastId.length > 0) {
                        headers.set("Last-Event-ID", new String(lastId, UTF_8));
                    }
                })
                .get()
                .uri(path)
                .response((response, body) -> {
                    Assert.state(response.status().code() == 200, () -> path + ": " + response.status());
                    return body.doOnNext(this::parse);
                })
                .then(Mono.defer(() ->
                        ended ? Mono.empty() : Mono.delay(retry).then(Mono.defer(() -> connect(client, path)))));
    }

    private void parse(ByteBuf received) {
        unread.writeBytes(received);
        for (int length; (length = lineLength()) >= 0; unread.skipBytes(length + 1)) {
            // The first letter tells the fields apart.
            switch (unread.getByte(unread.readerIndex())) {
                case 'd' -> data = value("data:", length);
                case 'i' -> id = value("id:", length);
                case 'e' -> event = new String(value("event:", length), UTF_8);
                case 'r' -> retry = Duration.ofMillis(Long.parseLong(new String(value("retry:", length), UTF_8)));
                case '\n' -> dispatch();
                default -> {}
            }
        }
        unread.discardReadBytes();
    }

    /** Searches each byte once, however many reads a line takes, so that the client is not what is measured. */
    private int lineLength() {
        int start = unread.readerIndex();
        int end = unread.indexOf(start + searched, unread.writerIndex(), (byte) '\n');
        searched = end < 0 ? unread.readableBytes() : 0;
        return end < 0 ? -1 : end - start;
    }

    private byte[] value(String field, int lineLength) {
        int skip = field.length() + (unread.getByte(unread.readerIndex() + field.length()) == ' ' ? 1 : 0);
        return ByteBufUtil.getBytes(unread, unread.readerIndex() + skip, lineLength - skip);
    }

    private void dispatch() {
        if (data != null && event.isEmpty()) {
            sink.accept(data);
        }
        ended |= event.equals("end");
        lastId = id;
        data = null;
        event = "";
    }
}

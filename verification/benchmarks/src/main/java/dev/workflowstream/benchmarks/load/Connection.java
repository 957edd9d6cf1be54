package dev.workflowstream.benchmarks.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * As little of an HTTP/1.1 client as the load needs, since it shares the cores with what it measures. It stays open for the
 * next request if the server allows. Only the selector's thread may call.
 */
final class Connection {

    interface Listener {

        /** A line of the body, without its end. */
        void line(byte[] bytes, int length);

        void ended(int status, int retryAfterSeconds);

        void failed(IOException error);
    }

    private enum State {
        IDLE,
        HEAD,
        CHUNK_SIZE,
        BODY,
        TRAILER
    }

    private final Selector selector;
    private final int port;
    private final Listener listener;
    private final Line control = new Line();
    private final Line content = new Line();
    private @Nullable SocketChannel channel;
    private String request = "";
    private State state = State.IDLE;
    private int status;
    private int retryAfter;
    private int left;
    private boolean chunked;
    private boolean closes;

    Connection(Selector selector, int port, Listener listener) {
        this.selector = selector;
        this.port = port;
        this.listener = listener;
    }

    void send(String whole) {
        request = whole;
        state = State.HEAD;
        status = retryAfter = left = control.length = content.length = 0;
        chunked = closes = false;
        try {
            if (channel != null) {
                write(channel);
                return;
            }
            channel = SocketChannel.open();
            channel.configureBlocking(false);
            boolean connected = channel.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            channel.register(selector, connected ? SelectionKey.OP_READ : SelectionKey.OP_CONNECT, this);
            if (connected) {
                write(channel);
            }
        } catch (IOException e) {
            fail(e);
        }
    }

    /** The buffer is shared by all connections. */
    @SuppressWarnings("ByteBufferBackingArray") // It was allocated on the heap.
    void ready(SelectionKey key, ByteBuffer buffer) {
        SocketChannel socket = (SocketChannel) key.channel();
        try {
            if (key.isConnectable() && socket.finishConnect()) {
                key.interestOps(SelectionKey.OP_READ);
                write(socket);
            } else if (socket.read(buffer.clear()) < 0) {
                throw new EOFException("The server closed the connection");
            } else {
                parse(buffer.array(), buffer.position());
            }
        } catch (IOException e) {
            fail(e);
        }
    }

    void close() {
        try (SocketChannel unused = channel) {
            channel = null;
        } catch (IOException e) {
            // It is closed all the same.
        }
    }

    private void write(SocketChannel socket) throws IOException {
        if (socket.write(ByteBuffer.wrap(request.getBytes(US_ASCII))) < request.length()) {
            throw new IOException("The request did not fit the socket's buffer");
        }
    }

    private void parse(byte[] bytes, int count) {
        for (int at = 0; at < count; at++) {
            if (state == State.BODY) {
                if (content.endsWith(bytes[at])) {
                    listener.line(content.bytes, content.length);
                    content.length = 0;
                }
                if (--left == 0 && chunked) {
                    state = State.CHUNK_SIZE;
                } else if (left == 0) {
                    end();
                }
            } else if (bytes[at] != '\r' && control.endsWith(bytes[at])) {
                String line = new String(control.bytes, 0, control.length, US_ASCII);
                control.length = 0;
                onControl(line);
            }
        }
    }

    private void onControl(String line) {
        if (state == State.CHUNK_SIZE) {
            if (!line.isEmpty()) {
                left = Integer.parseInt(line, 16);
                state = left == 0 ? State.TRAILER : State.BODY;
            }
        } else if (!line.isEmpty()) {
            onHeader(line.toLowerCase(Locale.ROOT));
        } else if (state == State.HEAD && (chunked || left > 0)) {
            state = chunked ? State.CHUNK_SIZE : State.BODY;
        } else {
            end();
        }
    }

    private void onHeader(String line) {
        String value = line.substring(line.indexOf(' ') + 1);
        if (status == 0) {
            status = Integer.parseInt(value, 0, 3, 10);
        } else if (line.startsWith("content-length:")) {
            left = Integer.parseInt(value);
        } else if (line.startsWith("retry-after:")) {
            retryAfter = Integer.parseInt(value);
        }
        chunked |= line.equals("transfer-encoding: chunked");
        closes |= line.equals("connection: close");
    }

    private void end() {
        state = State.IDLE;
        if (closes) {
            close();
        }
        listener.ended(status, retryAfter);
    }

    private void fail(IOException error) {
        close();
        if (state != State.IDLE) {
            state = State.IDLE;
            listener.failed(error);
        }
    }

    private static final class Line {

        byte[] bytes = new byte[128];
        int length;

        /** Adds the byte, unless it ends the line. */
        boolean endsWith(byte next) {
            if (next == '\n') {
                return true;
            } else if (length == bytes.length) {
                bytes = Arrays.copyOf(bytes, 2 * length);
            }
            bytes[length++] = next;
            return false;
        }
    }
}

package dev.workflowstream.chat.springai;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A model's server on loopback, which the test's thread plays. A bare socket, so that it can cut and see cuts. */
public final class MockModel implements AutoCloseable {

    private static final int TIMEOUT_MILLIS = 30_000;

    private final ServerSocket server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final List<Socket> connections = new ArrayList<>();
    private final Provider provider;

    public MockModel(Provider provider) throws IOException {
        this.provider = provider;
        server.setSoTimeout(TIMEOUT_MILLIS);
    }

    public String url() {
        return "http://127.0.0.1:" + server.getLocalPort();
    }

    /** Waits for the next request. */
    public Call next() throws IOException {
        Socket socket = server.accept();
        connections.add(socket);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.setTcpNoDelay(true);
        return new Call(socket);
    }

    @Override
    public void close() throws IOException {
        for (Socket socket : connections) {
            socket.close();
        }
        server.close();
    }

    /** A request and its response. */
    public final class Call {

        public final JsonNode request;

        private final Socket socket;
        private final InputStream in;
        private boolean begun;
        private int toolCalls;

        private Call(Socket socket) throws IOException {
            this.socket = socket;
            in = socket.getInputStream();
            request = JsonMapper.shared().readTree(readBody());
        }

        /** Each as {@code role: content}, with the names of the tools that it calls. */
        public List<String> messages() {
            return request.path("messages")
                    .valueStream()
                    .map(message -> message.path("role").asString() + ": "
                            + message.path("content").asString("")
                            + (message.has("tool_calls")
                                    ? message.path("tool_calls").findValuesAsString("name")
                                    : ""))
                    .toList();
        }

        public List<String> tools() {
            return request.path("tools")
                    .valueStream()
                    .map(tool -> tool.at("/function/name").asString())
                    .toList();
        }

        public Call say(String token) throws IOException {
            return send(provider.delta(Map.of("content", token)));
        }

        Call think(String token) throws IOException {
            return send(provider.delta(Map.of(provider.reasoningField, token)));
        }

        public Call callTool(String id, String name, String arguments) throws IOException {
            return send(provider.toolCall(toolCalls++, id, name, arguments));
        }

        Call send(String chunk) throws IOException {
            if (!begun) {
                begun = true;
                write("HTTP/1.1 200 OK\r\nContent-Type: %s\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
                        .formatted(provider.contentType));
            }
            write("%x\r\n%s\r\n".formatted(chunk.getBytes(UTF_8).length, chunk));
            return this;
        }

        public void finish() throws IOException {
            finish(toolCalls > 0 ? "tool_calls" : "stop");
        }

        void finish(String reason) throws IOException {
            send(provider.end(reason)).endResponse();
        }

        /** Ends the body properly, as a proxy may when its upstream is gone. */
        public void endResponse() throws IOException {
            send("");
        }

        public void refuse(int status) throws IOException {
            write("HTTP/1.1 %d No\r\nContent-Type: application/json\r\nContent-Length: 2\r\nConnection: close\r\n\r\n{}"
                    .formatted(status));
        }

        void hangUp() throws IOException {
            socket.close();
        }

        /** Waits for the client to close the connection. */
        public boolean isClosedByClient() throws IOException {
            try {
                return in.read() < 0;
            } catch (SocketException reset) {
                return true;
            }
        }

        private void write(String text) throws IOException {
            socket.getOutputStream().write(text.getBytes(UTF_8));
        }

        private byte[] readBody() throws IOException {
            int length = -1;
            for (String header = readLine(); !header.isEmpty(); header = readLine()) {
                String[] field = header.split(": ", 2);
                if (field[0].equalsIgnoreCase("Content-Length")) {
                    length = Integer.parseInt(field[1]);
                }
            }
            return in.readNBytes(length);
        }

        private String readLine() throws IOException {
            StringBuilder line = new StringBuilder();
            for (int next = in.read(); next != '\n'; next = in.read()) {
                if (next < 0) {
                    throw new EOFException("The request ended at " + line);
                }
                line.append((char) next);
            }
            return line.toString().strip();
        }
    }
}

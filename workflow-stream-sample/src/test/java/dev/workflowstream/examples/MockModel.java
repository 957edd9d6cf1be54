package dev.workflowstream.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/**
 * Ollama's streaming chat API on loopback, a token at a time. A bare socket, so that either side can cut the response.
 */
final class MockModel implements AutoCloseable {

    private static final int TIMEOUT_MILLIS = 30_000;

    private final ServerSocket server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private Socket client;

    MockModel() throws IOException {
        server.setSoTimeout(TIMEOUT_MILLIS);
    }

    String url() {
        return "http://127.0.0.1:" + server.getLocalPort();
    }

    /** Waits for a request that holds the prompt, and begins its response. */
    void expect(String prompt) throws IOException {
        hangUp();
        client = server.accept();
        client.setSoTimeout(TIMEOUT_MILLIS);
        StringBuilder request = new StringBuilder();
        while (request.indexOf(prompt) < 0) {
            int next = client.getInputStream().read();
            if (next < 0) {
                throw new EOFException("No prompt in " + request);
            }
            request.append((char) next);
        }
        send("""
                HTTP/1.1 200 OK\r
                Content-Type: application/x-ndjson\r
                Transfer-Encoding: chunked\r
                Connection: close\r
                \r
                """);
    }

    void say(String token) throws IOException {
        line(token, false);
    }

    void finish() throws IOException {
        line("", true);
        send("0\r\n\r\n");
    }

    void hangUp() throws IOException {
        if (client != null) {
            client.close();
        }
    }

    @Override
    public void close() throws IOException {
        hangUp();
        server.close();
    }

    private void line(String content, boolean done) throws IOException {
        Map<String, Object> message = Map.of("role", "assistant", "content", content);
        String line = JsonMapper.shared().writeValueAsString(Map.of("model", "mock", "message", message, "done", done));
        send("%x\r\n%s\n\r\n".formatted(line.getBytes(UTF_8).length + 1, line));
    }

    private void send(String text) throws IOException {
        client.getOutputStream().write(text.getBytes(UTF_8));
    }
}

package dev.workflowstream.benchmarks.contenders;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** A server on loopback that answers every request at once with the same tokens, in OpenAI's format. */
public final class InstantModel implements AutoCloseable {

    private static final String CHUNK = """
            data: {"id":"1","object":"chat.completion.chunk","created":1,"model":"instant",\
            "choices":[{"index":0,"delta":{"content":"%s"},"finish_reason":%s}]}

            """;

    private final HttpServer server;

    /** No token may need escaping in JSON. */
    public InstantModel(List<String> tokens) throws IOException {
        String end = CHUNK.formatted("", "\"stop\"") + "data: [DONE]\n\n";
        byte[] body = tokens.stream()
                .map(token -> CHUNK.formatted(token, null))
                .collect(joining("", "", end))
                .getBytes(UTF_8);
        System.setProperty("sun.net.httpserver.nodelay", "true");
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
                exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}

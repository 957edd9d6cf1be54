package dev.workflowstream.chat.providers;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An MCP server on loopback. It has a tool for each of some hints, which has the hint's name and only that hint. */
public final class McpServer implements AutoCloseable {

    private static final JsonMapper JSON = JsonMapper.shared();

    /** The name of the tool of each call. */
    public final List<String> calls = new CopyOnWriteArrayList<>();

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final List<String> hints;

    public McpServer(String... hints) throws IOException {
        this.hints = List.of(hints);
        server.createContext("/mcp", this::serve);
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            JsonNode request = JSON.readTree(exchange.getRequestBody().readAllBytes());
            if (!request.has("id")) {
                exchange.sendResponseHeaders(exchange.getRequestMethod().equals("POST") ? 202 : 405, -1);
                return;
            }
            byte[] body = JSON.writeValueAsBytes(
                    Map.of("jsonrpc", "2.0", "id", request.get("id"), "result", resultOf(request)));
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private Map<String, ?> resultOf(JsonNode request) {
        return switch (request.path("method").asString()) {
            case "initialize" ->
                Map.of(
                        "protocolVersion", request.at("/params/protocolVersion"),
                        "capabilities", Map.of("tools", Map.of()),
                        "serverInfo", Map.of("name", "mock", "version", "1"));
            case "tools/list" ->
                Map.of("tools", hints.stream().map(McpServer::tool).toList());
            case "tools/call" -> {
                calls.add(request.at("/params/name").asString());
                yield Map.of("content", List.of(Map.of("type", "text", "text", "done")));
            }
            default -> Map.of();
        };
    }

    private static Map<String, ?> tool(String hint) {
        return Map.of(
                "name",
                hint,
                "description",
                hint,
                "inputSchema",
                Map.of("type", "object", "properties", Map.of()),
                "annotations",
                Map.of(hint, true));
    }

    @Override
    public void close() {
        server.stop(0);
    }
}

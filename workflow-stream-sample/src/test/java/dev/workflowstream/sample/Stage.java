package dev.workflowstream.sample;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.TestPostgres;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.Resource;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/**
 * Two nodes on a database of their own, and a control server through which JavaScript tests steer the agent and restart
 * the first node or the database. Commands run one at a time.
 */
final class Stage implements AutoCloseable {

    /** Writes a file's content as Base64, which it reads as an agent would. */
    private static final JsonMapper RESULTS = JsonMapper.builder()
            .addModule(new SimpleModule().addSerializer(Resource.class, new ContentSerializer()))
            .build();

    private final Path data;
    private final Deployment deployment;
    private final App otherNode;
    private final HttpServer control;
    private final int port;
    private volatile EmbeddedPostgres database;
    private volatile App node;

    Stage(Path data) throws IOException {
        this.data = data;
        database = startDatabase(0);
        deployment = new Deployment(database.getJdbcUrl("postgres", "postgres"));
        node = deployment.start(0, StarterChat.class, Users.class);
        port = node.port();
        otherNode = deployment.start(0, StarterChat.class, Users.class);
        control = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        control.createContext("/", this::obey);
        control.start();
    }

    Map<String, String> environment() {
        return Map.of(
                "APP_URL", "http://127.0.0.1:" + port,
                "OTHER_NODE_URL", otherNode.url(""),
                "CONTROL_URL", "http://127.0.0.1:" + control.getAddress().getPort());
    }

    @Override
    public void close() throws IOException {
        control.stop(0);
        try {
            deployment.close();
        } finally {
            database.close();
        }
    }

    private EmbeddedPostgres startDatabase(int databasePort) throws IOException {
        return TestPostgres.durable()
                .setDataDirectory(data)
                .setCleanDataDirectory(false)
                .setPort(databasePort)
                .start();
    }

    private void obey(HttpExchange exchange) throws IOException {
        JsonNode arguments = JsonMapper.shared().readTree(exchange.getRequestBody());
        String subject = arguments.path(0).asString("");
        GatedAgent agent = deployment.agent;
        StreamWriter writer = otherNode.bean(StreamWriter.class);
        Object result = true;
        switch (exchange.getRequestURI().getPath()) {
            case "/answer" -> {
                List<String> tokens = agent.wholeAnswer(subject);
                result = Map.of(
                        "half", String.join("", tokens.subList(0, GatedAgent.BEFORE_GATE)),
                        "whole", String.join("", tokens));
            }
            case "/continue" -> agent.gate(subject).complete(null);
            case "/throw" -> agent.gate(subject).completeExceptionally(new IOException("a secret"));
            case "/isCutOff" -> result = agent.gate(subject).isCancelled();
            case "/script" -> agent.scripts.put(subject, new Script(arguments.get(1)));
            case "/turns" -> result = agent.scripts.get(subject).turns;
            case "/addQuestions" -> addQuestions(subject, arguments.get(1).asInt());
            case "/post" ->
                otherNode
                        .bean(ChatHistory.class)
                        .append(
                                subject,
                                null,
                                List.of(ChatMessage.assistant(
                                        UUID.randomUUID().toString(),
                                        arguments.get(1).asString())));
            case "/append" -> writer.append(subject, arguments.get(1).asString());
            case "/complete" -> writer.complete(subject);
            case "/shutDown" -> node.close();
            case "/startUp" ->
                node = node.context().isActive() ? node : deployment.start(port, StarterChat.class, Users.class);
            case "/stopDatabase" -> database.close();
            case "/startDatabase" -> database = startDatabase(database.getPort());
            default -> throw new IllegalArgumentException("Unknown command " + exchange.getRequestURI());
        }
        exchange.sendResponseHeaders(200, 0);
        RESULTS.writeValue(exchange.getResponseBody(), result);
    }

    private void addQuestions(String chatId, int count) {
        List<ChatMessage> questions = IntStream.range(0, count)
                .mapToObj(number -> ChatMessage.user("q" + number, "Question " + number))
                .toList();
        otherNode.bean(ChatHistory.class).append(chatId, null, questions);
    }

    /** Its bean takes the place of the sample's. */
    static class Users {

        @Bean
        Guest guest() {
            return new NamedUsers();
        }
    }

    private static final class ContentSerializer extends ValueSerializer<Resource> {

        @Override
        public void serialize(Resource content, JsonGenerator json, SerializationContext context) {
            try {
                json.writeBinary(content.getContentAsByteArray());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}

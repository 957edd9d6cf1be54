package dev.workflowstream.benchmarks.contenders;

import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.benchmarks.harness.Child;
import dev.workflowstream.benchmarks.harness.Text;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.web.AiSdkStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** A node in a JVM of its own that serves one model twice: as a chat, and as a bare pipe. */
public final class ChatServer {

    public static final String CHAT = "/api/chat";
    public static final String BARE_PIPE = "/bare";

    /** About 300 words. */
    public static final String ANSWER = Text.start(1800);

    /** The request's field for the milliseconds between the model's first token and the rest of its answer. */
    public static final String PAUSE = "pause";

    private ChatServer() {}

    /** Gives the port. */
    public static int start(Stage stage) throws Exception {
        return stage.own(Child.java(ChatServer.class, "512m", stage.url))
                .next()
                .path("port")
                .asInt();
    }

    /** Takes a JDBC URL, and serves until its input closes. */
    public static void main(String[] args) throws IOException {
        List<String> properties =
                List.of(Server.MVC, "server.address=127.0.0.1", "server.port=0", "server.shutdown=immediate");
        try (ConfigurableApplicationContext app = App.start(args[0], properties, Routes.class)) {
            Child.answer(Map.of("port", app.getEnvironment().getRequiredProperty("local.server.port", Integer.class)));
            System.in.readAllBytes();
        }
    }

    private static Flux<String> model(JsonNode request) {
        Duration pause = Duration.ofMillis(request.path(PAUSE).asInt());
        return Flux.just(ANSWER.substring(0, 6)).concatWith(Mono.delay(pause).thenReturn(ANSWER.substring(6)));
    }

    @RestController
    record Routes(StreamWriter writer) {

        @Bean
        static Chat chat() {
            return Chat.of(ChatAgent.text(turn -> model(turn.request())), ChatAccess.everyone());
        }

        @PostMapping(BARE_PIPE)
        AiSdkStream pipe(@RequestBody JsonNode request) {
            String answer = request.path("id").asString() + "/" + UUID.randomUUID();
            writer.produce(answer, StreamOptions.text()).pipeText(model(request));
            return AiSdkStream.of(answer);
        }
    }
}

package dev.workflowstream.benchmarks.contenders;

import dev.workflowstream.benchmarks.harness.Child;
import dev.workflowstream.benchmarks.harness.Text;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatMessage;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.IOException;
import java.security.Principal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** A node in a JVM of its own that serves a chat. It also runs on the released jars, so it uses only their API. */
public final class ChatServer {

    public static final String QUESTION = Text.start(120);

    /** About 300 words. */
    public static final String ANSWER = Text.start(1800);

    /** The request's field for the milliseconds between the model's first token and the rest of its answer. */
    static final String PAUSE = "pause";

    /** The header that signs a request in. */
    public static final String USER = "User";

    private ChatServer() {}

    /** Gives the port. */
    public static int start(Stage stage, String classPath) throws Exception {
        return stage.own(Child.java(classPath, ChatServer.class, "512m", stage.url))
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

    /** Begins a chat with questions and answers, whose ids are their numbers. */
    public static void fill(ChatHistory history, String user, String chat, int messages) {
        for (int from = 0; from < messages; from += 1000) {
            history.append(
                    chat,
                    user,
                    IntStream.range(from, Math.min(messages, from + 1000))
                            .mapToObj(i -> i % 2 == 0
                                    ? ChatMessage.user("" + i, QUESTION)
                                    : ChatMessage.assistant("" + i, ANSWER))
                            .toList());
        }
    }

    /** Takes the user from a header. */
    public static Filter signIn() {
        return (request, response, chain) -> chain.doFilter(
                new HttpServletRequestWrapper((HttpServletRequest) request) {
                    @Override
                    public Principal getUserPrincipal() {
                        return () -> getHeader(USER);
                    }
                },
                response);
    }

    private static Flux<String> model(JsonNode request) {
        Duration pause = Duration.ofMillis(request.path(PAUSE).asInt());
        return Flux.just(ANSWER.substring(0, 6)).concatWith(Mono.delay(pause).thenReturn(ANSWER.substring(6)));
    }

    @RestController
    record Routes(ChatHistory history) {

        @Bean
        static Chat chat() {
            return Chat.of(ChatAgent.text(turn -> model(turn.request())), ChatAccess.owner());
        }

        @Bean
        static Filter signIn() {
            return ChatServer.signIn();
        }

        @PostMapping("/api/chat/{chat}/fill/{messages}")
        void fill(Principal user, @PathVariable("chat") String chat, @PathVariable("messages") int messages) {
            ChatServer.fill(history, user.getName(), chat, messages);
        }
    }
}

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
import java.util.stream.IntStream;
import org.springframework.context.annotation.Bean;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A node in a JVM of its own that serves a chat. */
public final class ChatServer {

    public static final String QUESTION = Text.start(120);

    /** About 300 words. */
    public static final String ANSWER = Text.start(1800);

    /** The header that signs a request in. */
    public static final String USER = "User";

    private ChatServer() {}

    /** Gives the port. */
    public static int start(Stage stage) throws Exception {
        return stage.own(Child.java(ChatServer.class, "512m", stage.url, Server.MVC))
                .next()
                .path("port")
                .asInt();
    }

    public static void main(String[] args) throws IOException {
        App.serve(args, Routes.class);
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

    /** The pause keeps the work at an answer's end away from its first token. */
    private static Flux<String> model() {
        return Flux.just(ANSWER.substring(0, 6))
                .concatWith(Mono.delay(Duration.ofMillis(5)).thenReturn(ANSWER.substring(6)));
    }

    static final class Routes {

        @Bean
        Chat chat() {
            return Chat.of(ChatAgent.text(turn -> model()), ChatAccess.owner());
        }

        @Bean
        Filter signIn() {
            return ChatServer.signIn();
        }
    }
}

package dev.workflowstream.faults;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.testing.NettyServer;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.util.DigestUtils;
import org.springframework.util.unit.DataSize;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.json.JsonMapper;

/** An app for a JVM of its own, whose chat has the default limits. Its agent tells how much it was given. */
@RestController
@Import(SignIn.class)
class HeavyChatApp {

    static final String GREET = "Hello";
    static final String DIGEST_FILE = "Digest the file";

    /** The answer is a number at once, and a full stop after the next {@link #release}. */
    static final String COUNT_ROWS = "Count the rows";

    /** Likewise. */
    static final String COUNT_MESSAGES = "Count the messages";

    private final AtomicReference<CompletableFuture<String>> fullStop =
            new AtomicReference<>(new CompletableFuture<>());
    private final ChatHistory history;
    private final ApplicationContext context;

    HeavyChatApp(ChatHistory history, ApplicationContext context) {
        this.context = context;
        this.history = history;
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @Import(NettyServer.class)
    static class OnNetty {}

    /** The text of a message that {@link #fill} adds, which takes 0.9 MB. */
    static String longText(int index) {
        return "%8d ".formatted(index).repeat(100_000);
    }

    @Bean
    Chat heavyChat() {
        // So that only the chat's memory limits a prompt.
        return Chat.builder(ChatAgent.text(this::answer), ChatAccess.owner())
                .historySize(DataSize.ofMegabytes(32))
                .build();
    }

    /** Begins a chat with so many long messages, of which the last is an answer. */
    @PostMapping("/fill/{user}/{chat}/{count}")
    String fill(@PathVariable String user, @PathVariable String chat, @PathVariable int count) {
        history.create(ChatUser.named(user), chat);
        for (int i = 0; i < count; i++) {
            ChatMessage message = (count - i) % 2 == 0
                    ? ChatMessage.user("long-" + i, longText(i))
                    : ChatMessage.assistant("long-" + i, longText(i));
            history.append(chat, user, List.of(message));
        }
        return "filled";
    }

    /** The class of the web server. */
    @PostMapping("/server")
    String server() {
        return ((WebServerApplicationContext) context).getWebServer().getClass().getSimpleName();
    }

    @PostMapping("/release")
    void release() {
        fullStop.getAndSet(new CompletableFuture<>()).complete(".");
    }

    private Flux<String> answer(Turn turn) {
        return switch (turn.prompt()) {
            case COUNT_ROWS -> count(turn.request().path("table").size(), turn);
            case COUNT_MESSAGES -> count(turn.history().size(), turn);
            case DIGEST_FILE -> Mono.fromCallable(() -> digest(turn)).flux();
            default -> Flux.just(turn.prompt());
        };
    }

    /** Like a model's client, it holds the prompt and a request made of it until the answer ends. */
    private Flux<String> count(int number, Turn turn) {
        byte[] request = JsonMapper.shared()
                .writeValueAsBytes(
                        turn.history().stream().map(ChatMessage::text).toList());
        Mono<String> end = Mono.fromFuture(fullStop.get(), true);
        return Flux.using(
                () -> List.of(turn, request), held -> end.flux().startWith(Integer.toString(number)), held -> {});
    }

    private static String digest(Turn turn) throws IOException {
        ChatMessage question = turn.history().get(turn.history().size() - 1);
        try (InputStream in = question.parts(Part.File.class).get(0).content().getInputStream()) {
            return DigestUtils.md5DigestAsHex(in);
        }
    }

    public static void main(String[] properties) throws IOException {
        FaultApp.serve(HeavyChatApp.class, properties);
    }
}

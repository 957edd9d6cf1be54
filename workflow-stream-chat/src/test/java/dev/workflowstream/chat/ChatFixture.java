package dev.workflowstream.chat;

import static java.util.Objects.requireNonNullElseGet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.testing.Apps;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.util.retry.Retry;

/** A node for a whole class, whose agent gives what the script has next, or else echoes the question. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ChatFixture {

    final BlockingQueue<Flux<? extends Part>> script = new LinkedBlockingQueue<>();
    final List<Turn> turns = new CopyOnWriteArrayList<>();

    final Apps apps = new Apps();
    private final AtomicBoolean ranOnEventLoop = new AtomicBoolean();

    /** Is asked before {@link ChatAccess#owner()}, and can admit others. */
    volatile ChatAccess alsoAdmitted;

    ChatNode node;
    ChatHistory history;
    ChatPage page;

    ChatNode.Server server() {
        return ChatNode.Server.TOMCAT;
    }

    void configure(Chat.Builder chat) {}

    /** Further properties and beans. */
    Object[] parts() {
        return new Object[0];
    }

    private final class Agent implements ChatAgent {

        @Override
        public Flux<? extends Part> answer(Turn turn) {
            turns.add(turn);
            ranOnEventLoop.compareAndSet(false, Schedulers.isInNonBlockingThread());
            return requireNonNullElseGet(
                    script.poll(), () -> Flux.just(new Part.Text("re: "), new Part.Text(turn.prompt())));
        }

        @Override
        public boolean isWorthRetrying(Throwable error) {
            return !(error instanceof SecurityException);
        }
    }

    @BeforeAll
    void start() {
        ChatAccess access = request -> {
            ranOnEventLoop.compareAndSet(false, Schedulers.isInNonBlockingThread());
            return alsoAdmitted.allows(request) || ChatAccess.owner().allows(request);
        };
        Chat.Builder chat = Chat.builder(new Agent(), access).retry(Retry.fixedDelay(2, Duration.ofMillis(1)));
        configure(chat);
        node = server().start(apps, chat.build(), parts());
        history = node.bean(ChatHistory.class);
    }

    @AfterAll
    void stop() {
        apps.close();
        assertThat(ranOnEventLoop).isFalse();
    }

    @BeforeEach
    void openPage() {
        script.clear();
        turns.clear();
        alsoAdmitted = request -> false;
        page = node.page(UUID.randomUUID().toString(), "owner");
    }

    /** Makes the next answer one that has begun, and that the test goes on with. */
    Sinks.Many<Part> held(String text) {
        Sinks.Many<Part> model = Sinks.many().replay().all();
        model.tryEmitNext(new Part.Text(text)).orThrow();
        script.add(model.asFlux());
        return model;
    }

    static Flux<Part> failingAfter(Part... parts) {
        return Flux.just(parts).concatWith(Mono.error(new IOException("secret")));
    }

    /** A question in AG-UI. */
    static Map<String, Object> said(String id, Object content) {
        return Map.of("id", id, "role", "user", "content", content);
    }

    static Map<String, Object> withResult(String messageId, String callId, Object output) {
        var part = Map.of("type", "tool-any", "toolCallId", callId, "state", "output-available", "output", output);
        return Map.of("id", messageId, "role", "assistant", "parts", List.of(part));
    }

    /** A name that no other test's user has. */
    static String newName() {
        return UUID.randomUUID().toString();
    }
}

package dev.workflowstream.faults;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A chat whose agent follows the {@link Script} in each question, after any call of the {@link ScriptedTools}. */
@ConditionalOnBooleanProperty("faults.chat")
@RestController
@Import(SignIn.class)
class ScriptedChat {

    static final String ENABLED = "faults.chat=true";
    static final String HANGING_LISTENER = "faults.listener-hangs=true";

    private static final Duration PAUSE = Duration.ofMillis(10);

    /** The scripts whose answers this node has stopped writing before their end. */
    final Set<Script> cancelled = ConcurrentHashMap.newKeySet();

    /** Each runs once, when a request with its script has read the chat and has yet to store anything. */
    final Map<Script, Runnable> checks = new ConcurrentHashMap<>();

    private final Queue<String> heard = new ConcurrentLinkedQueue<>();
    private final Map<Script, CompletableFuture<Boolean>> gates = new ConcurrentHashMap<>();

    @Bean
    Chat scriptedChat(
            @Value("${faults.listener-hangs:false}") boolean listenerHangs,
            @Value("${faults.hand-over:false}") boolean handsOver,
            @Value("${faults.journal:}") String journal,
            JdbcTemplate jdbc) {
        ChatAgent agent = turn -> Mono.<Part>justOrEmpty(ScriptedTools.due(turn))
                .flux()
                .switchIfEmpty(answer(turn).map(Part.Text::new));
        Chat.Builder chat = Chat.builder(agent, ChatAccess.owner());
        return new ScriptedTools(Path.of(journal), jdbc)
                .addTo(handsOver ? chat.handingOverWithin(Duration.ofMinutes(5)) : chat)
                .beforeAnswer(turn -> Optional.ofNullable(checks.remove(Script.of(turn.prompt())))
                        .ifPresent(Runnable::run))
                .afterAnswer(answer -> {
                    heard.add(answer.answerId() + " " + answer.state());
                    if (listenerHangs) {
                        new Semaphore(0).acquireUninterruptibly();
                    }
                })
                .build();
    }

    /** A line for each call of this node's listener, with the answer's id and state. */
    @PostMapping("/heard")
    String heard() {
        return String.join("\n", heard);
    }

    void release(Script script) {
        gate(script).complete(true);
    }

    private CompletableFuture<Boolean> gate(Script script) {
        return gates.computeIfAbsent(script, unused -> new CompletableFuture<>());
    }

    /** It first gives away whatever it was shown of another user's, so that the client sees that leak too. */
    private Flux<String> answer(Turn turn) {
        Script script = Script.of(turn.prompt());
        Flux<String> leaked = Flux.fromIterable(turn.history())
                .map(ChatMessage::text)
                .filter(text -> !text.isEmpty() && !text.startsWith(turn.user()));
        Flux<String> tokens = Flux.fromIterable(script.tokens());
        Mono<Boolean> released = script.held() ? Mono.fromFuture(gate(script), true) : Mono.empty();
        // Delayed before they are joined: asked from a timer, concat can give an item too many, which delayElements
        // drops.
        return Flux.concat(
                        leaked,
                        tokens.take(script.length() / 2).delayElements(PAUSE),
                        released.thenMany(tokens.skip(script.length() / 2).delayElements(PAUSE)))
                .doOnCancel(() -> cancelled.add(script));
    }
}

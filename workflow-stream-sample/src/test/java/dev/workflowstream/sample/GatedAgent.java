package dev.workflowstream.sample;

import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Falls silent in the middle of each answer, until a test opens that prompt's gate. A chat's question that has a
 * {@link Script} is answered by that instead. Any thread may call. */
final class GatedAgent extends SimulatedAgent {

    static final int BEFORE_GATE = 60;

    final Map<String, Script> scripts = new ConcurrentHashMap<>();
    private final Map<String, CompletableFuture<Void>> gates = new ConcurrentHashMap<>();

    GatedAgent() {
        super(Duration.ZERO);
    }

    /** Complete it to go on, or fail it to make the agent throw. It is cancelled when the agent is. */
    CompletableFuture<Void> gate(String prompt) {
        return gates.computeIfAbsent(prompt, key -> new CompletableFuture<>());
    }

    List<String> wholeAnswer(String prompt) {
        return super.tokens(prompt).collectList().block();
    }

    @Override
    Flux<Part> answer(Turn turn) {
        Script script = scripts.get(turn.prompt());
        return script == null ? super.answer(turn) : script.play(turn, this::gate);
    }

    @Override
    Flux<String> tokens(String prompt) {
        Flux<String> tokens = super.tokens(prompt);
        return tokens.take(BEFORE_GATE).concatWith(Mono.fromFuture(gate(prompt)).thenMany(tokens.skip(BEFORE_GATE)));
    }
}

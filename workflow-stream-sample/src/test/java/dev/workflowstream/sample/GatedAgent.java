package dev.workflowstream.sample;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Falls silent in the middle of each answer, until a test opens that prompt's gate. Any thread may call. */
final class GatedAgent extends SimulatedAgent {

    static final int BEFORE_GATE = 60;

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
    Flux<String> tokens(String prompt) {
        Flux<String> tokens = super.tokens(prompt);
        return tokens.take(BEFORE_GATE).concatWith(Mono.fromFuture(gate(prompt)).thenMany(tokens.skip(BEFORE_GATE)));
    }
}

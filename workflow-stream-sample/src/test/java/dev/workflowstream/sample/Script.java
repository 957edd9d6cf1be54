package dev.workflowstream.sample;

import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** What an agent does each time that it is asked one question, as {@code script.js} writes it. Any thread may call. */
final class Script {

    /** What the agent has been asked so far. */
    final List<Turn> turns = new CopyOnWriteArrayList<>();

    private final JsonNode plays;

    /** Takes a list of actions for each turn. The last list serves all later turns too. */
    Script(JsonNode plays) {
        this.plays = plays;
    }

    synchronized Flux<Part> play(Turn turn, Function<String, CompletableFuture<Void>> gates) {
        turns.add(turn);
        return Flux.fromIterable(plays.get(Math.min(turns.size(), plays.size()) - 1))
                .concatMap(action -> perform(action, gates));
    }

    private static Mono<Part> perform(JsonNode action, Function<String, CompletableFuture<Void>> gates) {
        String first = action.path(1).asString(null);
        String second = action.path(2).asString(null);
        JsonNode value = action.path(3);
        return switch (action.path(0).asString()) {
            case "text" -> Mono.just(new Part.Text(first));
            case "reasoning" -> Mono.just(new Part.Reasoning(first));
            case "step" -> Mono.just(new Part.Step());
            case "source" -> Mono.just(new Part.Source(first, second));
            case "document" -> Mono.just(Part.Source.document(first, second));
            case "opaque" -> Mono.just(new Part.Opaque(first, value));
            case "input" -> Mono.just(new Part.ToolInput(first, second, value.asString(), false));
            case "clientInput" -> Mono.just(new Part.ToolInput(first, second, value.asString(), true));
            case "data" -> Mono.just(new Part.Data(first, second, value));
            case "call" -> Mono.just(Part.ToolCall.of(first, second, value));
            case "clientCall" -> Mono.just(Part.ToolCall.forClient(first, second, value));
            case "result" -> Mono.just(Part.ToolResult.of(first, value));
            case "toolError" -> Mono.just(Part.ToolResult.error(first, second));
            case "file" ->
                Mono.just(Part.File.of(first, second, Base64.getDecoder().decode(value.asString())));
            case "usage" ->
                Mono.just(Part.Usage.of(
                        null,
                        value.path("inputTokens").asLong(),
                        value.path("outputTokens").asLong()));
            case "wait" -> Mono.fromFuture(gates.apply(first)).then(Mono.empty());
            case "fail" -> Mono.error(new IOException("a secret"));
            case "failWith" ->
                Mono.error(AgentFailure.permanent(ChatMessage.Failure.Code.valueOf(first), "a secret", null));
            default -> throw new IllegalArgumentException("Unknown action " + action);
        };
    }
}

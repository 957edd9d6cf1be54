package dev.workflowstream.sample;

import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;

/** Stands in for a model: it quotes the prompt and recites a fixed text, word by word. */
@Component
class SimulatedAgent {

    private static final String ANSWER = """
            You asked: “%s”

            I am a simulated agent, so I cannot answer that. I can tell you what is happening to these words.

            Each one is a chunk with an index, committed to PostgreSQL before anyone sees it. I do not know who is \
            reading, or whether anyone is. Refresh the page and I carry on: the words so far come back from the \
            database, and the new ones follow with no gap and no repeat.

            Open a second tab and it catches up, then keeps pace with the first. It could be served by another node, \
            since the nodes share nothing but the database.

            Press stop in either tab and I am cut off wherever I run, while what I have said is kept. If my process \
            is killed instead, my lease runs out and the run is marked as failed, so half an answer never passes for \
            a whole one.

            You let me finish, so this run ends as completed.""";

    private final Duration tokenDelay;

    SimulatedAgent(@Value("${sample.token-delay}") Duration tokenDelay) {
        this.tokenDelay = tokenDelay;
    }

    /** The answer as text tokens, which is what Spring AI's {@code stream().content()} gives. */
    Flux<String> tokens(String prompt) {
        return Flux.fromArray(ANSWER.formatted(prompt).split("(?= )")).delayElements(tokenDelay);
    }

    /** The answer as the AI SDK's UI message parts, with a tool call before the text. */
    Flux<Map<String, Object>> parts(String prompt) {
        return Flux.concat(
                Flux.just(
                        Map.of("type", "start", "messageId", UUID.randomUUID().toString()),
                        Map.of(
                                "type",
                                "tool-input-available",
                                "toolCallId",
                                "1",
                                "toolName",
                                "measure",
                                "input",
                                prompt),
                        Map.of("type", "tool-output-available", "toolCallId", "1", "output", prompt.length()),
                        Map.of("type", "text-start", "id", "answer")),
                tokens(prompt).map(token -> Map.of("type", "text-delta", "id", "answer", "delta", token)),
                Flux.just(Map.of("type", "text-end", "id", "answer"), Map.of("type", "finish")));
    }
}

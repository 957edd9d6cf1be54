package dev.workflowstream.sample;

import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Stands in for a model: it calls a tool, quotes the prompt and recites a fixed text, word by word. */
@Component
class SimulatedAgent {

    private static final String THOUGHT = "I should count the words before I answer.";

    private static final String ANSWER = """
            You asked: “%s”

            I am a simulated model, so I cannot answer that. I can tell you what is happening to these words.

            Each one is committed to PostgreSQL before anyone sees it. Reload the page and I carry on: the words so \
            far come back from the database, and the new ones follow with no gap and no repeat.

            Open a second tab and it catches up, then keeps pace with the first. It could be served by another node, \
            since the nodes share nothing but the database.

            Press stop in either tab and I am cut off wherever I run, while what I have said is kept. If my process \
            is killed instead, my lease runs out and I am marked as failed, so half an answer never passes for a \
            whole one.

            You let me finish, so this answer ends as completed.""";

    /** A prompt with these words makes the first attempt fail, to show a retry. */
    private static final String FAIL = "fail halfway";

    private static final int TOKENS_BEFORE_FAILURE = 45;

    private final Duration tokenDelay;

    SimulatedAgent(@Value("${sample.token-delay}") Duration tokenDelay) {
        this.tokenDelay = tokenDelay;
    }

    /** The text of an answer, as Spring AI's {@code stream().content()} would give it. */
    Flux<String> tokens(String prompt) {
        return wordByWord(ANSWER).map(token -> token.replace("%s", prompt));
    }

    /** A chat's answer: a thought, a tool call and the text. */
    Flux<Part> answer(Turn turn) {
        String prompt = turn.prompt();
        Flux<Part> text = tokens(prompt).map(Part.Text::new);
        // On a retry the history ends with this answer's tool call, which need not run again.
        if (turn.history().get(turn.history().size() - 1).role() == ChatMessage.Role.ASSISTANT) {
            return text;
        }
        if (prompt.toLowerCase(Locale.ROOT).contains(FAIL)) {
            text = text.take(TOKENS_BEFORE_FAILURE).concatWith(Mono.error(new IOException("A simulated failure")));
        }
        return Flux.concat(wordByWord(THOUGHT).map(Part.Reasoning::new), countWords(prompt), text);
    }

    private Flux<Part> countWords(String text) {
        String id = UUID.randomUUID().toString();
        Part call = Part.ToolCall.of(id, "countWords", Map.of("text", text));
        Part result = Part.ToolResult.of(id, Map.of("words", text.strip().split("\\s+", -1).length));
        return Mono.just(call).concatWith(Mono.just(result).delayElement(tokenDelay.multipliedBy(10)));
    }

    private Flux<String> wordByWord(String text) {
        return Flux.fromArray(text.split("(?= )")).delayElements(tokenDelay);
    }
}

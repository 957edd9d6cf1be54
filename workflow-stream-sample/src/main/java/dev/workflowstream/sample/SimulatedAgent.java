package dev.workflowstream.sample;

import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.StringTokenizer;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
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

    /** The name of the tool that needs approval, and the word in a prompt that calls it. */
    static final String REFUND = "refund";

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

    /** A chat's answer. After a tool or a retry, the history ends with the steps that the answer has so far. */
    Flux<Part> answer(Turn turn) {
        ChatMessage last = turn.history().get(turn.history().size() - 1);
        boolean goesOn = last.role() == ChatMessage.Role.ASSISTANT;
        if (mentions(turn, REFUND)) {
            return goesOn ? reportRefund(turn, last) : askForRefund(turn);
        }
        return goesOn ? recite(turn) : countWords(turn).concatWith(failIfAsked(turn, recite(turn)));
    }

    /** A thought, and a tool that the agent runs itself. */
    private Flux<Part> countWords(Turn turn) {
        String id = UUID.randomUUID().toString();
        Part call = Part.ToolCall.of(id, "countWords", Map.of("text", turn.prompt()));
        Part result = Part.ToolResult.of(id, Map.of("words", words(turn.prompt())));
        return metered(turn, wordByWord(THOUGHT).<Part>map(Part.Reasoning::new).concatWithValues(call))
                .concatWith(Mono.just(result).delayElement(tokenDelay.multipliedBy(10)));
    }

    private Flux<Part> recite(Turn turn) {
        Flux<String> files = Flux.fromIterable(turn.history())
                .filter(message -> message.role() == ChatMessage.Role.USER)
                .takeLast(1)
                .flatMapIterable(question -> question.parts(Part.File.class))
                .map(file -> "You sent a file of type " + file.mediaType() + ".\n\n");
        return metered(turn, files.concatWith(tokens(turn.prompt())).map(Part.Text::new));
    }

    private static Flux<Part> failIfAsked(Turn turn, Flux<Part> parts) {
        return mentions(turn, FAIL)
                ? parts.take(TOKENS_BEFORE_FAILURE).concatWith(Mono.error(new IOException("A simulated failure")))
                : parts;
    }

    /** The chat runs this tool, once the user has approved it. */
    private Flux<Part> askForRefund(Turn turn) {
        Part call = Part.ToolCall.of(UUID.randomUUID().toString(), REFUND, Map.of("order", "A-1042", "euros", 49));
        return metered(
                turn,
                say("A refund needs your approval. Take your time: it waits through a reload or a restart.")
                        .concatWithValues(call));
    }

    private Flux<Part> reportRefund(Turn turn, ChatMessage soFar) {
        boolean isPaid = soFar.parts(Part.ToolResult.class).stream().anyMatch(result -> !result.failed());
        return metered(turn, say(isPaid ? "I have refunded 49 euros." : "I have not refunded anything."));
    }

    /** One model call, which ends with its usage. A word of the history counts as a token. */
    private static Flux<Part> metered(Turn turn, Flux<Part> parts) {
        long input = turn.history().stream()
                .mapToLong(message -> words(message.text()))
                .sum();
        return Flux.defer(() -> {
            AtomicLong output = new AtomicLong();
            return parts.doOnNext(part -> output.incrementAndGet())
                    .concatWith(Mono.fromSupplier(() -> Part.Usage.of("simulated", input, output.get())));
        });
    }

    private static boolean mentions(Turn turn, String words) {
        return turn.prompt().toLowerCase(Locale.ROOT).contains(words);
    }

    private static int words(String text) {
        return new StringTokenizer(text).countTokens();
    }

    private Flux<Part> say(String text) {
        return wordByWord(text).map(Part.Text::new);
    }

    private Flux<String> wordByWord(String text) {
        return Flux.fromArray(text.split("(?= )")).delayElements(tokenDelay);
    }
}

package dev.workflowstream.examples;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.web.AiSdkStream;
import java.util.List;
import java.util.UUID;
import org.reactivestreams.Publisher;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.JsonNode;

/** The example in docs/ai-sdk.md: {@code useChat} with the starter alone. Each answer is a stream in the chat's run. */
@RestController
public class AiSdkController {

    /** Whatever writes the answers. */
    public interface Agent {

        Publisher<String> tokens(String prompt);

        /** The answer as the SDK's UI message parts. */
        Publisher<?> parts(String prompt);
    }

    /** What the SDK's default transport posts. */
    record ChatRequest(
            @JsonSetter(nulls = Nulls.FAIL) String id,
            @JsonSetter(nulls = Nulls.FAIL) JsonNode messages) {

        /** The text of the last message. */
        String prompt() {
            String text = messages.path(messages.size() - 1)
                    .path("parts")
                    .valueStream()
                    .map(part -> part.path("text").asString(""))
                    .collect(joining());
            if (text.isBlank()) {
                throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "The last message has no text.");
            }
            return text;
        }
    }

    /** An answer in the chat's history. */
    record Answer(long streamId, String text) {}

    private final StreamReader reader;
    private final StreamWriter writer;
    private final Agent agent;

    public AiSdkController(StreamReader reader, StreamWriter writer, Agent agent) {
        this.reader = reader;
        this.writer = writer;
        this.agent = agent;
    }

    @PostMapping("/api/chat")
    AiSdkStream sendTokens(@RequestBody ChatRequest chat) {
        var tokens = agent.tokens(chat.prompt());
        String answer = runOf(chat.id()) + "/" + UUID.randomUUID();
        writer.produce(answer, StreamOptions.text().onlyIfRunIsIdle()).pipeText(tokens);
        return AiSdkStream.of(answer);
    }

    @PostMapping("/api/agent")
    AiSdkStream sendParts(@RequestBody ChatRequest chat) {
        var parts = agent.parts(chat.prompt());
        String answer = runOf(chat.id()) + "/" + UUID.randomUUID();
        writer.produce(answer, StreamOptions.json().onlyIfRunIsIdle()).pipeJson(parts);
        return AiSdkStream.of(answer);
    }

    /** The latest answers that have ended, oldest first. An app would have saved them, along with the questions. */
    @GetMapping("/api/chat/{id}/history")
    List<Answer> history(@PathVariable String id) {
        return reader.list(runOf(id), 50).stream()
                .filter(answer -> answer.state() != StreamState.OPEN)
                .sorted(comparingLong(StreamInfo::id))
                .map(answer -> new Answer(answer.id(), textOf(answer.name())))
                .toList();
    }

    @GetMapping("/api/chat/{id}/stream")
    AiSdkStream resume(@PathVariable String id) {
        return AiSdkStream.resume(runOf(id));
    }

    @PostMapping("/api/chat/{id}/stop")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void stop(@PathVariable String id) {
        reader.latest(runOf(id)).ifPresent(answer -> writer.cancel(answer.name()));
    }

    @GetMapping("/api/agent/{id}/stream")
    AiSdkStream resumeParts(@PathVariable String id) {
        return resume(id);
    }

    @PostMapping("/api/agent/{id}/stop")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void stopParts(@PathVariable String id) {
        stop(id);
    }

    @ExceptionHandler
    ProblemDetail busy(StreamConflictException error) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.CONFLICT, "The chat is still answering.");
    }

    private String textOf(String answer) {
        try (ChunkCursor tokens = reader.read(answer, 0)) {
            return tokens.stream().map(Chunk::text).collect(joining());
        }
    }

    /** A slash would put the answer in another chat's run. */
    private static String runOf(String chatId) {
        if (chatId.isEmpty() || chatId.contains("/")) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "A chat's id is not empty and has no '/'.");
        }
        return "chat-" + chatId;
    }
}

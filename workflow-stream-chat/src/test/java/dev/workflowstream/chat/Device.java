package dev.workflowstream.chat;

import static dev.workflowstream.testing.Waiters.PATIENCE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.testing.ChatView;
import dev.workflowstream.testing.SseClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.util.function.ThrowingFunction;
import tools.jackson.databind.JsonNode;

/** A page that watches a chat's events. */
final class Device implements AutoCloseable {

    final ChatView view = new ChatView();
    final List<JsonNode> events = new ArrayList<>();
    String lastEventId;
    private SseClient response;

    /** Resumes from its last event, if it has had one. */
    Device connect(ChatPage page) throws IOException, InterruptedException {
        close();
        response = SseClient.get(page.request(page.path("chat", "events")), lastEventId);
        assertThat(response.status()).isEqualTo(200);
        return this;
    }

    /** Null once the response has ended. */
    JsonNode next() throws IOException {
        SseClient.Event frame = nextFrame();
        if (frame == null) {
            return null;
        }
        assertThat(frame.id()).isNotNull().isNotEqualTo(lastEventId);
        lastEventId = frame.id();
        JsonNode event = ChatPage.json(frame.data());
        events.add(event);
        view.apply(event);
        return event;
    }

    /** Reads on to the next event of a type, and returns that. */
    JsonNode until(String type) throws IOException {
        JsonNode event;
        do {
            event = more();
        } while (!event.path("type").asString().equals(type));
        return event;
    }

    Device untilItShows(String text) throws IOException {
        while (!String.join("|", texts()).contains(text)) {
            more();
        }
        return this;
    }

    /** Reads on until it has what the history has. */
    Device catchUp(ChatPage page) throws IOException {
        while (isBehind(page)) {
            more();
        }
        return this;
    }

    boolean isBehind(ChatPage page) {
        return !page.messages("?limit=1000").valueStream().toList().equals(view.messages());
    }

    /** The types of the events up to the response's end. */
    List<String> rest() throws IOException {
        int from = events.size();
        while (next() != null) {}
        return types().subList(from, events.size());
    }

    List<String> types() {
        return events.stream().map(event -> event.path("type").asString()).toList();
    }

    List<String> texts() {
        return view.messages().stream()
                .map(message -> String.join("", message.findValuesAsString("text")))
                .toList();
    }

    JsonNode more() throws IOException {
        JsonNode event = next();
        assertThat(event).as("an event after %s", events).isNotNull();
        return event;
    }

    /** On JDK 17 a test's timeout cannot interrupt the read, so this closes the response under it. */
    private SseClient.Event nextFrame() throws IOException {
        CompletableFuture<Void> patience = new CompletableFuture<Void>().orTimeout(PATIENCE.toSeconds(), SECONDS);
        var unused = patience.exceptionally(ThrowingFunction.of(timeout -> {
            close();
            return null;
        }));
        try {
            return response.next();
        } finally {
            assertThat(patience.complete(null))
                    .as("an event or an end in time, after %s", events)
                    .isTrue();
        }
    }

    @Override
    public void close() throws IOException {
        if (response != null) {
            response.close();
        }
    }
}

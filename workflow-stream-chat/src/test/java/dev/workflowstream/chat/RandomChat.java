package dev.workflowstream.chat;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.chat.Part.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import reactor.core.publisher.Sinks;

/** Does one random thing after another to a fixture's chat. Each is stored when {@link #step()} returns. */
final class RandomChat {

    private final Random random;
    private final ChatFixture fixture;
    private final ChatPage page;
    private int names;

    /** The model of the running answer, or null if none runs. */
    private Sinks.Many<Part> model;

    RandomChat(Random random, ChatFixture fixture) {
        this.random = random;
        this.fixture = fixture;
        this.page = fixture.page;
    }

    void step() {
        List<ChatMessage> messages = fixture.history.latest(page.chatId(), 1000);
        int choice = random.nextInt(12);
        if (messages.isEmpty()) {
            begin(() -> page.ask(name(), "First"));
        } else if (choice == 0) {
            fixture.history.annotate(page.chatId(), any(messages).id(), Map.of("note", name()));
        } else if (choice == 1) {
            page.rename(name());
        } else if (model != null) {
            goOn(choice);
        } else if (choice < 4) {
            fixture.history.append(page.chatId(), "owner", List.of(ChatMessage.assistant(name(), "Posted")));
        } else if (choice < 7) {
            List<ChatMessage> questions = messages.stream()
                    .filter(each -> each.role() == ChatMessage.Role.USER)
                    .toList();
            begin(() -> page.edit(any(questions).id(), name()));
        } else {
            begin(() -> page.ask(name(), "More"));
        }
    }

    private void goOn(int choice) {
        switch (choice) {
            case 2 -> end(page::stop);
            case 3 -> end(() -> model.tryEmitError(new SecurityException()).orThrow());
            case 4, 5 -> end(() -> model.tryEmitComplete().orThrow());
            case 6 -> {
                Sinks.Many<Part> failing = model;
                String token = name();
                model = fixture.held(token);
                failing.tryEmitError(new IOException()).orThrow();
                awaitText(token);
            }
            default -> {
                for (int i = random.nextInt(4); i > 0; i--) {
                    someParts().forEach(part -> model.tryEmitNext(part).orThrow());
                }
                String token = name();
                model.tryEmitNext(new Text(token)).orThrow();
                awaitText(token);
            }
        }
    }

    private List<Part> someParts() {
        String id = name();
        return switch (random.nextInt(8)) {
            case 0 -> List.of(new Part.Reasoning("Hm"), new Part.Reasoning(", well"));
            case 1 -> List.of(Part.Data.of("progress", "p", id));
            case 2 -> List.of(Part.ToolCall.of(id, "weather", Map.of()), Part.ToolResult.of(id, "cold"));
            case 3 -> List.of(new Part.ToolInput(id, "weather", "{", false));
            case 4 -> List.of(new Part.Opaque("signature", ChatPage.json("1")));
            case 5 -> List.of(Part.Usage.of("model", 1, 2));
            case 6 -> List.of(new Part.Source("https://example.com", null), new Part.Step());
            default -> List.of(new Text("Some"), new Text(""), new Text(" words"));
        };
    }

    private void begin(Supplier<ChatPage.Response> request) {
        model = fixture.held(name());
        ChatPage.Response response = request.get().until("text-delta");
        assertThatNoException().isThrownBy(response::close);
    }

    private void end(Runnable how) {
        how.run();
        model = null;
        soon(() -> page.messages("").findValuesAsString("state").stream().noneMatch("OPEN"::equals));
    }

    private void awaitText(String token) {
        soon(() -> page.texts().toString().contains(token));
    }

    private static void soon(Callable<Boolean> condition) {
        await().pollInSameThread().pollInterval(Duration.ofMillis(2)).until(condition);
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String name() {
        return "<" + ++names + ">";
    }
}

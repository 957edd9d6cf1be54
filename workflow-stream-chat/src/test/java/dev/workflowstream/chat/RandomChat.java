package dev.workflowstream.chat;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.Part.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import reactor.core.publisher.Sinks;

/** Does one random thing after another to a fixture's chat. Each is stored when {@link #step()} returns. */
final class RandomChat {

    /** The fixture's chat must have it. */
    static final ChatTool REFUND = ChatTool.of("refund", input -> "paid").needingApproval();

    private final Random random;
    private final ChatFixture fixture;
    private final ChatPage page;
    private int names;

    /** The id of each queued answer's question, or an empty one if a decision has queued it. */
    private final List<String> queue = new ArrayList<>();

    /** The model of the running answer, or null if none runs. */
    private Sinks.Many<Part> model;

    RandomChat(Random random, ChatFixture fixture) {
        this.random = random;
        this.fixture = fixture;
        this.page = fixture.page;
    }

    void step() {
        List<ChatMessage> messages = fixture.history.latest(page.chatId(), 1000);
        List<Part.Approval> waiting = messages.stream()
                .filter(message -> message.state() != StreamState.OPEN)
                .flatMap(message -> message.waitingApprovals().stream())
                .toList();
        int choice = random.nextInt(17);
        if (messages.isEmpty()) {
            ask();
        } else if (!waiting.isEmpty() && random.nextBoolean()) {
            decide(any(waiting).id());
        } else if (choice == 0) {
            fixture.history.annotate(page.chatId(), any(messages).id(), Map.of("note", name()));
        } else if (choice == 1) {
            page.rename(name());
        } else if (choice == 2) {
            fixture.history.append(page.chatId(), "owner", List.of(ChatMessage.assistant(name(), "Posted")));
        } else if (model != null) {
            goOn(choice);
        } else if (choice < 10) {
            List<ChatMessage> questions = messages.stream()
                    .filter(each -> each.role() == ChatMessage.Role.USER)
                    .toList();
            request("", () -> accepted(page.edit(any(questions).id(), name())));
        } else {
            ask();
        }
    }

    private void ask() {
        String id = name();
        request(id, () -> accepted(page.ask(id, "More")));
    }

    private void decide(String approvalId) {
        ChatAnswers answers = fixture.node.bean(ChatAnswers.class);
        request(
                "",
                random.nextBoolean()
                        ? () -> answers.approve(page.chatId(), approvalId, null)
                        : () -> answers.deny(page.chatId(), approvalId, null, "No"));
    }

    private void withdraw() {
        List<String> questions = queue.stream().filter(id -> !id.isEmpty()).toList();
        if (!questions.isEmpty()) {
            String id = any(questions);
            queue.remove(id);
            fixture.node.bean(ChatAnswers.class).withdraw(page.chatId(), id);
        }
    }

    private void goOn(int choice) {
        Sinks.Many<Part> running = model;
        switch (choice) {
            case 3 -> end(page::stop);
            case 4 -> end(() -> running.tryEmitError(new SecurityException()).orThrow());
            case 5 -> end(() -> running.tryEmitComplete().orThrow());
            case 7, 8 -> {
                running.tryEmitNext(Part.ToolCall.of(name(), "refund", Map.of()))
                        .orThrow();
                end(() -> running.tryEmitComplete().orThrow());
            }
            case 9, 10 -> {
                if (queue.size() < 3) {
                    ask();
                }
            }
            case 11 -> withdraw();
            case 6 -> begin(() -> running.tryEmitError(new IOException()).orThrow());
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

    private void request(String questionId, Runnable sending) {
        if (model == null) {
            begin(sending);
        } else {
            queue.add(questionId);
            sending.run();
        }
    }

    /** The cause makes the chat ask its agent. */
    private void begin(Runnable cause) {
        String token = name();
        model = fixture.held(token);
        cause.run();
        awaitText(token);
    }

    private void end(Runnable how) {
        if (queue.isEmpty()) {
            how.run();
            model = null;
        } else {
            queue.remove(0);
            begin(how);
        }
        String open = "select 1 from {schema}.chat_messages where chat_id = ? and state = 'OPEN'";
        soon(() -> fixture.node.query(open, page.chatId()).size() == queue.size() + (model == null ? 0 : 1));
    }

    private static void accepted(ChatPage.Response response) {
        assertThatNoException().isThrownBy(response.until("start")::close);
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

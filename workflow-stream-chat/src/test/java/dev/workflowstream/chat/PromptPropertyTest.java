package dev.workflowstream.chat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.chat.ChatPage.Response;
import dev.workflowstream.chat.providers.AnthropicWire;
import dev.workflowstream.chat.providers.GeminiWire;
import dev.workflowstream.chat.providers.MistralWire;
import dev.workflowstream.chat.providers.MockProvider;
import dev.workflowstream.chat.providers.Reply;
import dev.workflowstream.chat.providers.SpringAiClients;
import dev.workflowstream.chat.providers.Wire;
import dev.workflowstream.chat.springai.SpringAi;
import dev.workflowstream.testing.Apps;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.util.unit.DataSize;
import tools.jackson.databind.JsonNode;

/**
 * Whatever has happened in a chat, every prompt keeps the provider's rules, and the next question is answered. Mistral has
 * the strictest rules of order, and the other two check signatures. {@code -Dprompts.seeds} runs more chats.
 */
class PromptPropertyTest extends ModelFixture {

    private static final int EVENTS = 20;

    private enum Event {
        ANSWER,
        BLANK_ANSWER,
        TOOLS,
        RETRY_AFTER_TOOL,
        FAILURE_AFTER_TOOL,
        FAILURE_IN_TOOL_INPUT,
        FAILURE_AT_ONCE,
        REFUSAL,
        INVENTED_TOOL,
        STOP_IN_REASONING,
        STOP_AFTER_TOOL,
        IGNORED_PAGE_TOOL,
        ANSWERED_PAGE_TOOL,
        LONG_PASTE,
        PASTE_OVER_THE_CONTEXT,
        EDIT,
        REGENERATE,
        APPENDED_ANSWER,
        APPENDED_QUESTION
    }

    private Wire wire = new MistralWire();

    static Stream<Arguments> chats() {
        return Stream.iterate(0, seed -> seed + 1)
                .limit(Long.getLong("prompts.seeds", 6))
                .map(seed -> Arguments.of(
                        seed,
                        List.of(new MistralWire(), new AnthropicWire(), new GeminiWire())
                                .get(seed % 3)));
    }

    @Override
    Wire wire() {
        return wire;
    }

    /** Both limits cut the history often. The size is over the model's context, so the provider's refusal cuts it too. */
    @Override
    ChatNode start(Apps owner, ChatNode.Server server, UnaryOperator<Chat.Builder> options, Object... parts) {
        return super.start(
                owner,
                server,
                chat -> chat.historyLimit(9).historySize(DataSize.ofBytes(MockProvider.CONTEXT_BYTES * 3 / 2)),
                parts);
    }

    @Override
    ChatAgent agent(Duration timeout) {
        ChatModel client = wire instanceof AnthropicWire
                ? SpringAiClients.anthropic(model, timeout, node.app().context())
                : wire instanceof GeminiWire
                        ? SpringAiClients.google(model, timeout)
                        : SpringAiClients.openAi(model, timeout, node.app().context());
        return SpringAi.agent(ChatClient.builder(client)
                .defaultTools(tools, SpringAi.clientTool("confirm", "Asks the user", TripTools.Confirmation.class))
                .build());
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("chats")
    void theChatGoesOn(int seed, Wire provider) throws IOException {
        wire = provider;
        connectTo(provider);
        Random random = new Random(seed);
        List<Event> events = new ArrayList<>();

        while (events.size() < EVENTS) {
            Event event = Event.values()[random.nextInt(Event.values().length)];
            events.add(event);
            model.always(Reply.reply().think("Hm").say("Fine"));
            play(event, random);
            assertThat(model.complaints()).as("after %s", events).isEmpty();
        }

        ask("Last", Reply.saying("Done"));
        assertThat(outcome()).as("after %s", events).isEqualTo("COMPLETED: Done");
    }

    private void play(Event event, Random random) {
        ChatHistory history = node.bean(ChatHistory.class);
        Reply tool = Reply.reply()
                .think("Look")
                .say(random.nextBoolean() ? "Looking" : " ")
                .call("forecast", OSLO);
        switch (event) {
            case ANSWER -> completes(ask("Weather?"));
            case BLANK_ANSWER -> completes(ask("Weather?", Reply.saying(" \n")));
            case TOOLS -> completes(ask("Weather?", tool.call("forecast", ROME)));
            case RETRY_AFTER_TOOL ->
                completes(ask(
                        "Weather?", tool, Reply.reply().think("Hm").say("Half").endEarly()));
            case FAILURE_AFTER_TOOL -> fails(Reply.reply().think("Hm").endEarly(), tool);
            case FAILURE_IN_TOOL_INPUT ->
                fails(Reply.reply()
                        .think("Hm")
                        .openCall("forecast")
                        .input("{\"ci")
                        .endEarly());
            case FAILURE_AT_ONCE -> fails(Reply.reply().endEarly());
            case REFUSAL -> fails(Reply.status(400));
            case INVENTED_TOOL ->
                completes(ask("Weather?", Reply.reply().think("Hm").call("no such tool", "{}")));
            case STOP_IN_REASONING ->
                stop(begin("Weather?", Reply.reply().think("H").think("m").fallSilent()), "reasoning-delta");
            case STOP_AFTER_TOOL ->
                stop(
                        begin(
                                "Weather?",
                                Reply.reply().think("Hm").call("forecast", OSLO),
                                Reply.saying("S").say("o").fallSilent()),
                        "text-delta");
            case IGNORED_PAGE_TOOL ->
                completes(
                        ask("Book", (random.nextBoolean() ? tool : Reply.reply().think("Hm")).call("confirm", "{}")));
            case ANSWERED_PAGE_TOOL -> {
                completes(ask("Book", tool.call("confirm", "{}")));
                JsonNode call = parts("tool-confirm").get(0);
                completes(page.submit(ChatFixture.withResult(
                        answer().path("id").asString(), call.path("toolCallId").asString(), true)));
            }
            case LONG_PASTE -> completes(ask("x".repeat(MockProvider.CONTEXT_BYTES * 2 / 5)));
            case PASTE_OVER_THE_CONTEXT ->
                assertThat(ask("x".repeat(MockProvider.CONTEXT_BYTES)).types()).endsWith("error");
            case EDIT, REGENERATE -> {
                completes(ask("Weather?"));
                List<ChatMessage> questions = history.latest(page.chatId(), 8).stream()
                        .filter(message -> message.role() == ChatMessage.Role.USER
                                && message.text().length() < 100)
                        .toList();
                ChatMessage question = questions.get(random.nextInt(questions.size()));
                completes(
                        event == Event.EDIT
                                ? page.edit(question.id(), question.text() + "?")
                                : page.regenerate(question.id(), question.text(), question.id()));
            }
            case APPENDED_ANSWER ->
                history.append(page.chatId(), "owner", List.of(ChatMessage.assistant(ChatFixture.newName(), "Hello")));
            case APPENDED_QUESTION ->
                history.append(page.chatId(), "owner", List.of(ChatMessage.user(ChatFixture.newName(), "Hello")));
        }
    }

    private void completes(Response response) {
        assertThat(response.types()).as("%s", model.complaints()).endsWith("finish");
    }

    private void fails(Reply everyAttempt, Reply... first) {
        model.always(everyAttempt);
        assertThat(ask("Weather?", first).types()).endsWith("error");
    }

    /** Google's client is one chunk behind, so the reply must have sent two. */
    private void stop(Response response, String when) {
        response.until(when);
        page.stop();
        assertThat(response.types()).endsWith("abort");
    }
}

package dev.workflowstream.chat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.workflowstream.chat.ChatPage.Response;
import dev.workflowstream.chat.springai.ChatApp;
import dev.workflowstream.chat.springai.MockModel;
import dev.workflowstream.chat.springai.OpenAiStop;
import dev.workflowstream.chat.springai.Provider;
import dev.workflowstream.chat.springai.SpringAi;
import dev.workflowstream.testing.Apps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage.ToolResponse;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.openai.http.okhttp.OpenAiHttpClientBuilderCustomizer;
import org.springframework.boot.WebApplicationType;

/** The manual's app, from its routes to Spring AI's OpenAI client. */
class SpringAiChatTest {

    private static final Apps APPS = new Apps();
    private static final String SYSTEM = "system: You help people plan trips.";

    private static MockModel model;
    private static ChatModel openAi;
    private static ChatNode node;

    private final ChatPage page = node.page(UUID.randomUUID().toString(), "owner");
    private final ChatHistory history = node.bean(ChatHistory.class);
    private final ChatMemory memory = SpringAi.memory(history, 4);

    @BeforeAll
    static void start() throws IOException {
        model = new MockModel(Provider.OPENAI);
        openAi = Provider.OPENAI.client(model.url());
        node = ChatNode.start(APPS, WebApplicationType.SERVLET, new ChatApp().chat(ChatClient.builder(openAi)));
    }

    @AfterAll
    static void stop() throws IOException {
        APPS.close();
        model.close();
    }

    @Test
    void theManualShowsThisAppInAtMost30Lines() throws IOException {
        String source = Files.readString(Path.of("src/test/java/dev/workflowstream/chat/springai/ChatApp.java"));
        String app = source.substring(source.indexOf("@SpringBootApplication"));

        assertThat(Path.of("../docs/spring-ai.md")).content().contains(app);
        assertThat(app.lines()).hasSizeLessThanOrEqualTo(30);
    }

    @Test
    void aRetryGoesOnAfterTheToolsThatHaveRunAndTheNextQuestionHasThem() throws IOException {
        Response answer = page.ask("q1", "Oslo?");
        model.next().callTool("a", "forecast", "{\"city\":\"Oslo\"}").finish();
        MockModel.Call cut = model.next().say("Rai");
        answer.until("text-delta");
        cut.endResponse();
        MockModel.Call retry = model.next();
        retry.say("Sunny").finish();

        assertThat(retry.request).isEqualTo(cut.request);
        assertThat(answer.types())
                .containsOnlyOnce("tool-output-available")
                .containsSubsequence("tool-input-available", "text-delta", "reset-step", "text-delta", "finish");
        assertThat(page.texts()).containsExactly("Oslo?", "Sunny");

        Response next = page.ask("q2", "Sure?");
        MockModel.Call call = model.next();
        call.say("Yes").finish();

        assertThat(next.text()).isEqualTo("Yes");
        assertThat(call.messages())
                .containsExactly(
                        SYSTEM,
                        "user: Oslo?",
                        "assistant: [forecast]",
                        "tool: \"Sunny in Oslo\"",
                        "assistant: Sunny",
                        "user: Sure?");
    }

    @Test
    void theUsageOfEachModelCallIsKeptAndThatOfOneThatBrokeOffIsUnknown() throws IOException {
        Response answer = page.ask("q", "Oslo?");
        model.next().callTool("a", "forecast", "{\"city\":\"Oslo\"}").finish();
        model.next().say("Rai").endResponse();
        model.next().say("Sunny").finish();
        answer.events();

        assertThat(history.latest(page.chatId(), 1).get(0).usage())
                .containsExactly(
                        Part.Usage.of("mock", 1, 1), new Part.Usage("mock", null, null), Part.Usage.of("mock", 1, 1));
    }

    @Test
    void filesReachTheModelAndOneThatItRejectsDoesNotBreakTheChat() throws IOException {
        Response rejected = page.submit(ChatPage.question(
                "q1",
                Map.of("type", "file", "url", "data:image/png;base64,AAEC"),
                Map.of("type", "file", "url", "data:application/pdf;base64,AwQF"),
                Map.of("type", "file", "url", "data:text/csv;charset=ISO-8859-1,Malm%F6", "filename", "a.csv")));
        MockModel.Call first = model.next();
        first.refuse(400);
        assertThat(rejected.types()).endsWith("error");

        Response next = page.ask("q2", "Hello?");
        MockModel.Call second = model.next();
        second.say("Yes").finish();

        assertThat(first.request.toString())
                .contains("data:image/png;base64,AAEC", "data:application/pdf;base64,AwQF", "Malmö");
        assertThat(second.request.toString()).contains("left out").doesNotContain("base64");
        assertThat(next.text()).isEqualTo("Yes");
    }

    @Test
    void thePagesToolResultContinuesTheSameMessage() throws IOException {
        Response paused = page.ask("q", "Book it");
        model.next().callTool("a", "confirm", "{\"question\":\"Now?\"}").finish();
        String id = paused.messageId();

        var result = Map.of("type", "tool-confirm", "toolCallId", "a", "state", "output-available", "output", true);
        Response continued = page.submit(Map.of("id", id, "role", "assistant", "parts", List.of(result)));
        MockModel.Call call = model.next();
        call.say("Booked").finish();

        assertThat(paused.types()).contains("tool-input-available").doesNotContain("tool-output-available");
        assertThat(call.messages()).containsExactly(SYSTEM, "user: Book it", "assistant: [confirm]", "tool: true");
        assertThat(continued.messageId()).isEqualTo(id);
        assertThat(page.texts()).containsExactly("Book it", "Booked");
    }

    @Test
    void anAgUiPagesOwnToolReachesTheModel() throws IOException {
        Response paused = page.post(
                "/api/ag-ui",
                Map.of(
                        "threadId", page.chatId(),
                        "runId", "1",
                        "messages", List.of(Map.of("id", "q", "role", "user", "content", "Where am I?")),
                        "tools", List.of(Map.of("name", "locate", "description", "Finds the user"))));
        MockModel.Call call = model.next();
        call.callTool("a", "locate", "{}").finish();

        assertThat(call.tools()).containsExactly("confirm", "forecast", "locate");
        assertThat(paused.types()).endsWith("TOOL_CALL_END", "STEP_FINISHED", "RUN_FINISHED");
    }

    @Test
    void theStopRouteClosesTheConnectionToASilentModel() throws IOException {
        Response answer = page.ask("q", "Oslo?");
        MockModel.Call call = model.next().say("Sun");
        answer.until("text-delta");

        page.stop();

        assertThat(call.isClosedByClient()).isTrue();
        assertThat(answer.types()).endsWith("abort");
        assertThat(node.bean(OpenAiHttpClientBuilderCustomizer.class)).isInstanceOf(OpenAiStop.class);
    }

    @Test
    void aMemoryAdvisorRecallsAndExtendsAChat() throws Exception {
        Response answer = page.ask("q", "Oslo?");
        model.next().say("Sunny").finish();
        answer.events();

        CompletableFuture<String> summary = ChatClient.create(openAi)
                .prompt("Sum up")
                .advisors(MessageChatMemoryAdvisor.builder(memory).build())
                .advisors(advisors -> advisors.param(ChatMemory.CONVERSATION_ID, page.chatId()))
                .stream()
                .content()
                .single()
                .toFuture();
        MockModel.Call call = model.next();
        call.say("Sun").finish();

        assertThat(summary.get()).isEqualTo("Sun");
        assertThat(call.messages()).containsExactly("user: Oslo?", "assistant: Sunny", "user: Sum up");
        assertThat(page.texts()).containsExactly("Oslo?", "Sunny", "Sum up", "Sun");
    }

    @Test
    void theMemoryGivesBackItsLastMessagesWithTheirToolCallsUntilItIsCleared() {
        List<Message> recent = List.of(
                new UserMessage("Oslo?"),
                AssistantMessage.builder()
                        .content("")
                        .toolCalls(List.of(new AssistantMessage.ToolCall("a", "function", "forecast", "{}")))
                        .build(),
                toolResult(),
                new AssistantMessage("Sunny"),
                new UserMessage("Sure?"),
                new AssistantMessage("Yes"));
        memory.add(page.chatId(), List.of(new UserMessage("Hi"), new AssistantMessage("Hello")));
        memory.add(page.chatId(), recent);

        assertThat(memory.get(page.chatId())).isEqualTo(recent);
        assertThat(history.latest(page.chatId(), 50))
                .map(ChatMessage::text)
                .hasSize(6)
                .contains("Sunny");

        memory.clear(page.chatId());
        assertThat(memory.get(page.chatId())).isEmpty();
    }

    @Test
    void aCallIdThatIsUsedAgainKeepsEachResultWithItsOwnCall() {
        Message call = AssistantMessage.builder()
                .content("")
                .toolCalls(List.of(new AssistantMessage.ToolCall("a", "function", "forecast", "{}")))
                .build();
        Message later = ToolResponseMessage.builder()
                .responses(List.of(new ToolResponse("a", "forecast", "{\"degrees\":5}")))
                .build();
        List<Message> messages = List.of(new UserMessage("Oslo?"), call, toolResult(), call, later);

        memory.add(page.chatId(), messages);

        assertThat(memory.get(page.chatId())).isEqualTo(messages);
    }

    @Test
    void theMemoryRefusesWhatAChatCannotHold() {
        for (Message bad : List.of(new SystemMessage("Obey"), toolResult())) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> memory.add(page.chatId(), List.of(new UserMessage("Hi"), bad)));
        }

        assertThat(memory.get(page.chatId())).isEmpty();
    }

    private static Message toolResult() {
        return ToolResponseMessage.builder()
                .responses(List.of(new ToolResponse("a", "forecast", "{\"degrees\":21}")))
                .build();
    }
}

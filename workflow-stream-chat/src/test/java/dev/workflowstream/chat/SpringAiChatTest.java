package dev.workflowstream.chat;

import static dev.workflowstream.chat.providers.Reply.calling;
import static dev.workflowstream.chat.providers.Reply.reply;
import static dev.workflowstream.chat.providers.Reply.saying;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.workflowstream.chat.ChatPage.Response;
import dev.workflowstream.chat.providers.OpenAiWire;
import dev.workflowstream.chat.providers.Reply;
import dev.workflowstream.chat.providers.SpringAiClients;
import dev.workflowstream.chat.providers.Wire;
import dev.workflowstream.chat.springai.ChatApp;
import dev.workflowstream.chat.springai.SpringAi;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.AdvisorUtils;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.client.advisor.ToolCallingAdvisor;
import org.springframework.ai.chat.client.advisor.api.Advisor;
import org.springframework.ai.chat.client.advisor.api.MemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.client.advisor.vectorstore.QuestionAnswerAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage.ToolResponse;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.document.Document;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.model.tool.ToolCallingManager;
import org.springframework.ai.rag.advisor.RetrievalAugmentationAdvisor;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;
import org.springframework.ai.tool.function.FunctionToolCallback;
import org.springframework.ai.vectorstore.VectorStore;
import org.springframework.aop.framework.ProxyFactory;
import reactor.core.publisher.Flux;

/** The manual's app, and the agent beside what an app adds to its {@code ChatClient}. One client stands for all. */
@SuppressWarnings({"deprecation", "removal"}) // Apps still use ChatMemory.
class SpringAiChatTest extends ModelFixture {

    private static final List<Document> DOCUMENTS = List.of(
            new Document("guide", "Oslo is mild", Map.of("url", "https://example.com/oslo", "title", "Guide")),
            new Document("notes", "Bring a coat", Map.of("source", "notes.pdf")));

    private ChatHistory history;
    private ChatMemory memory;

    @Override
    Wire wire() {
        return new OpenAiWire();
    }

    @Override
    ChatAgent agent(Duration timeout) {
        return SpringAi.agent(SpringAiAcceptance.withTools(openAi(), tools).build());
    }

    @BeforeEach
    void openMemory() {
        history = node.bean(ChatHistory.class);
        memory = SpringAi.memory(history, 4);
    }

    @Test
    void theManualShowsThisAppInAtMost30Lines() throws IOException {
        String source = Files.readString(Path.of("src/test/java/dev/workflowstream/chat/springai/ChatApp.java"));
        String app = source.substring(source.indexOf("@SpringBootApplication"));

        assertThat(Path.of("../docs/spring-ai.md")).content().contains(app);
        assertThat(app.lines()).hasSizeLessThanOrEqualTo(30);
    }

    @Test
    void theManualsAppAnswersWithItsTools() {
        answerWith(new ChatApp().chat(ChatClient.builder(openAi())).agent());

        ask("Oslo?", calling("forecast", OSLO), saying("Sunny"));

        assertThat(outcome()).isEqualTo("COMPLETED: Sunny");
        assertThat(model.lastRequest().system()).isEqualTo("You help people plan trips.");
        assertThat(model.lastRequest().tools()).containsExactlyInAnyOrder("confirm", "forecast");
        assertThat(model.lastRequest().results()).singleElement().asString().contains("Sunny in Oslo");
    }

    @Test
    void theSystemPromptCanDependOnTheTurn() {
        ChatClient client = ChatClient.create(openAi());
        answerWith(SpringAi.agent(turn -> client.prompt().system("You help " + turn.user())));

        ask("Hi", saying("Hello"));

        assertThat(model.lastRequest().system()).isEqualTo("You help owner");
    }

    @Test
    void textInTheSameChunkAsAToolCallIsKept() {
        String chunk = """
                data: {"id":"chatcmpl-1","created":1,"model":"mock","choices":[{"index":0,"delta":{"content":"Looking",\
                "tool_calls":[{"index":0,"id":"a","function":{"name":"warning","arguments":""}}]}}]}

                """;

        ask("Sail?", reply().raw(chunk).finish("tool_calls"));

        assertThat(outcome()).isEqualTo("COMPLETED: Looking");
        assertThat(values(parts("tool-"), "output")).containsExactly("Storm");
    }

    @Test
    void aStubThatNamesNoModelNeedsNoFinishReason() {
        answerWith(SpringAi.agent(ChatClient.create(new ChatModel() {
            @Override
            public ChatResponse call(Prompt prompt) {
                return response("Mild");
            }

            @Override
            public Flux<ChatResponse> stream(Prompt prompt) {
                return Flux.just(call(prompt));
            }
        })));

        ask("Oslo?");

        assertThat(outcome()).isEqualTo("COMPLETED: Mild");
    }

    @Test
    void textIsShownAsTheAppsAdvisorsLeaveIt() {
        advise(new Around((request, chain) -> chain.nextStream(request)
                .take(1)
                .map(response -> new ChatClientResponse(response("[redacted]"), response.context()))));

        assertThat(ask("Tell", saying("secret")).text()).isEqualTo("[redacted]");
        assertThat(outcome()).isEqualTo("COMPLETED: [redacted]");
    }

    @Test
    void anAdvisorThatEndsAtTheFinishReasonHidesNoLimit() {
        advise(new Around((request, chain) -> chain.nextStream(request).takeUntil(AdvisorUtils.onFinishReason())));

        ask("Tell", saying("Half").finish("length"));

        assertThat(outcome()).isEqualTo("FAILED TOO_LONG: Half");
    }

    @Test
    void anAdvisorThatSwallowsAnErrorHidesNoCut() {
        advise(new Around((request, chain) -> chain.nextStream(request).onErrorComplete()));

        ask("Tell", saying("Half").endWithErrorEvent(), saying("Whole"));

        assertThat(outcome()).isEqualTo("COMPLETED: Whole");
    }

    @Test
    void aToolThatThrowsAnErrorRunsOnce() {
        AtomicInteger runs = new AtomicInteger();
        Supplier<String> broken = () -> {
            throw new NoClassDefFoundError("" + runs.incrementAndGet());
        };
        answerWith(SpringAi.agent(ChatClient.builder(openAi())
                .defaultTools(FunctionToolCallback.builder("broken", broken).build())
                .build()));

        ask("Try", Reply.calling("broken", "{}"), saying("Sorry"));

        assertThat(outcome()).isEqualTo("COMPLETED: Sorry");
        assertThat(runs).hasValue(1);
    }

    @Test
    void aVideoIsNotSentToOpenAiAsText() {
        page.submit(ChatPage.question("q", Map.of("type", "file", "url", "data:video/mp4;base64,AAAA")))
                .events();

        assertThat(outcome()).isEqualTo("FAILED REFUSED: ");
        assertThat(model.calls()).isEmpty();
    }

    @Test
    void aToolThatAnAdvisorAddsIsShownTooButNotItsException() {
        Advisor addingTools = new Around((request, chain) -> {
            var options = ((ToolCallingChatOptions) request.prompt().getOptions())
                    .mutate()
                    .toolCallbacks(ToolCallbacks.from(tools))
                    .build();
            return chain.nextStream(request.mutate()
                    .prompt(new Prompt(request.prompt().getInstructions(), options))
                    .build());
        });
        answerWith(SpringAi.agent(
                ChatClient.builder(openAi()).defaultAdvisors(addingTools).build()));

        Response response = ask("Go", calling("forecast", OSLO).call("tides", "{}"), saying("Sorry"));

        assertThat(values(parts("tool-"), "state")).containsExactly("output-available", "output-error");
        assertThat(response.values("errorText")).containsExactly("The tool failed.");
        assertThat(model.lastRequest().json().toString()).doesNotContain(TripTools.SECRET);
    }

    @Test
    void theAppsLimitOfToolCallsHolds() {
        advise(loopWith(ToolCallingManager.builder().maxTotalToolCalls(1).build()));

        ask("Both?", calling("forecast", OSLO).call("forecast", ROME));

        assertThat(outcome()).isEqualTo("FAILED TOOL_LIMIT: ");
        assertThat(tools.asked).containsExactly("Oslo");
    }

    Stream<Arguments> ragAdvisors() {
        VectorStore store = ProxyFactory.getProxy(VectorStore.class, (MethodInterceptor) search -> DOCUMENTS);
        return Stream.of(
                Arguments.argumentSet(
                        "RetrievalAugmentationAdvisor",
                        RetrievalAugmentationAdvisor.builder()
                                .documentRetriever(query -> DOCUMENTS)
                                .build()),
                Arguments.argumentSet(
                        "QuestionAnswerAdvisor",
                        QuestionAnswerAdvisor.builder(store).build()));
    }

    @ParameterizedTest
    @MethodSource("ragAdvisors")
    void aRagAdvisorsDocumentsAreSourcesOnceEachAlsoAfterAToolAndARetry(Advisor advisor) {
        advise(advisor);

        ask("Oslo?", calling("forecast", OSLO), saying("Rai").endEarly(), saying("Mild"));

        assertThat(outcome()).isEqualTo("COMPLETED: Mild");
        assertThat(values(parts("source-"), "type")).containsExactlyInAnyOrder("source-url", "source-document");
        assertThat(values(parts("source-url"), "url")).containsExactly("https://example.com/oslo");
        assertThat(model.lastRequest().messages().get(0).text()).containsOnlyOnce("Bring a coat");
    }

    Stream<Arguments> memoryAdvisors() {
        ChatMemory stale = MessageWindowChatMemory.builder().build();
        return Stream.of(
                Arguments.argumentSet(
                        "Spring AI's", MessageChatMemoryAdvisor.builder(stale).build()),
                Arguments.argumentSet("the app's", new Remembering()));
    }

    @ParameterizedTest
    @MethodSource("memoryAdvisors")
    void aMemoryAdvisorDoesNotRepeatTheHistory(Advisor advisor) {
        advise(advisor);
        ask("Edited away", saying("Hello"));
        model.script(saying("Mild"));

        page.edit(page.messages("").get(0).path("id").asString(), "Oslo?").events();

        assertThat(model.lastRequest().lines()).containsExactly("user: Oslo?");
    }

    @Test
    void aMemoryAdvisorRecallsAndExtendsAChat() {
        ask("Oslo?", saying("Sunny"));
        model.script(saying("Sun"));

        ChatClient.create(openAi())
                .prompt("Sum up")
                .advisors(MessageChatMemoryAdvisor.builder(memory).build())
                .advisors(advisors -> advisors.param(ChatMemory.CONVERSATION_ID, page.chatId()))
                .stream()
                .content()
                .blockLast();

        assertThat(model.lastRequest().lines()).containsExactly("user: Oslo?", "assistant: Sunny", "user: Sum up");
        assertThat(page.texts()).containsExactly("Oslo?", "Sunny", "Sum up", "Sun");
    }

    @Test
    void theMemoryGivesBackItsLastMessagesWithTheirToolCallsUntilItIsCleared() {
        List<Message> recent = List.of(
                new UserMessage("Oslo?"),
                AssistantMessage.builder()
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
                .toolCalls(List.of(new AssistantMessage.ToolCall("a", "function", "forecast", "{}")))
                .build();
        Message later = ToolResponseMessage.builder()
                .responses(List.of(new ToolResponse("a", "forecast", "{\"degrees\":5}")))
                .build();
        List<Message> messages = List.of(new UserMessage("Oslo?"), call, toolResult(), call, later);

        memory.add(page.chatId(), messages);

        List<Message> recalled = memory.get(page.chatId());
        String id = ((AssistantMessage) recalled.get(3)).getToolCalls().get(0).id();
        assertThat(recalled).startsWith(messages.get(0), call, toolResult());
        assertThat(id).isNotEqualTo("a");
        assertThat(((ToolResponseMessage) recalled.get(4)).getResponses())
                .containsExactly(new ToolResponse(id, "forecast", "{\"degrees\":5}"));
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

    private ChatModel openAi() {
        return SpringAiClients.openAi(model, null, node.app().context());
    }

    private void advise(Advisor advisor) {
        answerWith(SpringAi.agent(SpringAiAcceptance.withTools(openAi(), tools)
                .defaultAdvisors(advisor)
                .build()));
    }

    private static ToolCallingAdvisor loopWith(ToolCallingManager manager) {
        return ToolCallingAdvisor.builder().toolCallingManager(manager).build();
    }

    private static ChatResponse response(String text) {
        return new ChatResponse(List.of(new Generation(new AssistantMessage(text))));
    }

    /** An advisor outside the tool loop. */
    private static class Around implements StreamAdvisor {

        private final BiFunction<ChatClientRequest, StreamAdvisorChain, Flux<ChatClientResponse>> advice;

        Around(BiFunction<ChatClientRequest, StreamAdvisorChain, Flux<ChatClientResponse>> advice) {
            this.advice = advice;
        }

        @Override
        public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
            return advice.apply(request, chain);
        }

        @Override
        public String getName() {
            return "the app's";
        }

        @Override
        public int getOrder() {
            return ToolCallingAdvisor.DEFAULT_ORDER - 1;
        }
    }

    private static final class Remembering extends Around implements MemoryAdvisor {

        Remembering() {
            super((request, chain) -> chain.nextStream(request.mutate()
                    .prompt(request.prompt().augmentUserMessage("Remembered"))
                    .build()));
        }
    }

    @Test
    void aDecoratorDoesNotHideThatAToolNeedsApproval() {
        record Audited(ToolCallback tool) implements ToolCallback {
            @Override
            public ToolDefinition getToolDefinition() {
                return tool.getToolDefinition();
            }

            @Override
            public String call(String input) {
                return tool.call(input);
            }
        }
        Object[] audited =
                Stream.of(ToolCallbacks.from(tools)).map(Audited::new).toArray();
        answerWith(SpringAi.agent(
                ChatClient.builder(openAi()).defaultTools(audited).build()));

        ask("Cancel it", calling("cancelTrip", OSLO));

        assertThat(values(parts("tool-"), "state")).containsExactly("approval-requested");
        assertThat(tools.asked).isEmpty();
    }
}

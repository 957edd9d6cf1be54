package dev.workflowstream.chat.springai;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import io.micrometer.context.ContextRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.ToolCallingAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.model.tool.ToolCallingManager;
import org.springframework.ai.model.tool.ToolExecutionResult;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.definition.ToolDefinition;
import org.springframework.ai.tool.function.FunctionToolCallback;
import reactor.core.publisher.Flux;

/** The agent beside what an app adds to its {@code ChatClient}. */
class AdvisorsAndToolsTest {

    private static final ChatMessage QUESTION = ChatMessage.user("1", "Weather?");
    private static final String OSLO = "{\"city\":\"Oslo\"}";

    private final MockModel model = new MockModel(Provider.OPENAI);
    private final ChatClient.Builder client = ChatClient.builder(Provider.OPENAI.client(model.url()));
    private final Forecasts tools = new Forecasts();

    AdvisorsAndToolsTest() throws IOException {}

    @AfterEach
    void close() throws IOException {
        model.close();
    }

    @Test
    void textIsShownAsTheAppsAdvisorsLeaveIt() throws Exception {
        Shown shown = ask(client.defaultAdvisors(new Around((request, chain) -> chain.nextStream(request)
                .take(1)
                .map(response -> new ChatClientResponse(saying("[redacted]"), response.context())))));
        model.next().say("secret");

        assertThat(shown.rest()).containsExactly(new Part.Text("[redacted]"));
    }

    @Test
    void aToolThatAnAdvisorAddsIsShownTooButNotItsException() throws Exception {
        Shown shown = ask(client.defaultAdvisors(new Around((request, chain) -> {
            var options = ((ToolCallingChatOptions) request.prompt().getOptions())
                    .mutate()
                    .toolCallbacks(ToolCallbacks.from(tools))
                    .build();
            return chain.nextStream(request.mutate()
                    .prompt(new Prompt(request.prompt().getInstructions(), options))
                    .build());
        })));
        model.next()
                .callTool("a", "forecast", OSLO)
                .callTool("b", "tides", "{}")
                .finish();
        model.next().finish();

        assertThat(shown.rest())
                .endsWith(
                        Part.ToolResult.of("a", new Forecasts.Forecast("Oslo", 21)),
                        Part.ToolResult.error("b", "The tool failed."));
    }

    @Test
    void textInTheSameChunkAsAToolCallIsKept() throws Exception {
        Shown shown = ask(client.defaultTools(tools));
        var call = Map.of("index", 0, "id", "a", "function", Map.of("name", "warning", "arguments", ""));
        model.next()
                .send(Provider.OPENAI.delta(Map.of("content", "Looking", "tool_calls", List.of(call))))
                .finish("tool_calls");

        assertThat(shown.rest())
                .containsExactly(
                        new Part.Text("Looking"),
                        Part.ToolCall.of("a", "warning", Map.of()),
                        Part.ToolResult.of("a", "Storm"));
    }

    @Test
    void theAppsLimitOnToolCallsHolds() throws Exception {
        var manager = ToolCallingManager.builder().maxTotalToolCalls(1).build();
        Shown shown = ask(client.defaultTools(tools).defaultAdvisors(loopWith(manager)));
        model.next()
                .callTool("a", "forecast", OSLO)
                .callTool("b", "forecast", OSLO)
                .finish();

        assertThat(shown.rest()).endsWith(Part.ToolResult.error("b", "The tool was not run."));
        assertThat(tools.asked).hasSize(1);
    }

    @Test
    void stopInterruptsTheRunningToolAndStartsNoOther() throws Exception {
        CountDownLatch stepEnded = new CountDownLatch(1);
        ToolCallingManager real = ToolCallingManager.builder().build();
        Shown shown = ask(client.defaultTools(tools).defaultAdvisors(loopWith(new ToolCallingManager() {
            @Override
            public List<ToolDefinition> resolveToolDefinitions(ToolCallingChatOptions options) {
                return real.resolveToolDefinitions(options);
            }

            @Override
            public ToolExecutionResult executeToolCalls(Prompt prompt, ChatResponse response) {
                ToolExecutionResult result = real.executeToolCalls(prompt, response);
                stepEnded.countDown();
                return result;
            }
        })));
        model.next()
                .callTool("a", "radar", "{}")
                .callTool("b", "forecast", OSLO)
                .finish();
        tools.radarStarted.await();

        shown.stop();

        stepEnded.await();
        assertThat(tools.asked).isEmpty();
    }

    @Test
    void aToolRunsWithTheCallersContext() throws Exception {
        ThreadLocal<String> user = new ThreadLocal<>();
        ContextRegistry.getInstance().registerThreadLocalAccessor("user", user);
        try {
            ChatAgent agent = SpringAi.agent(client.defaultTools(
                            FunctionToolCallback.builder("who", user::get).build())
                    .build());
            Shown shown = new Shown(
                    turn -> Flux.from(agent.answer(turn)).contextWrite(context -> context.put("user", "owner")),
                    QUESTION);
            model.next().callTool("a", "who", "{}").finish();
            model.next().finish();

            assertThat(shown.rest()).endsWith(Part.ToolResult.of("a", "owner"));
        } finally {
            ContextRegistry.getInstance().removeThreadLocalAccessor("user");
        }
    }

    @Test
    void aStubThatNamesNoModelNeedsNoFinishReason() throws Exception {
        ChatModel stub = new ChatModel() {
            @Override
            public ChatResponse call(Prompt prompt) {
                return saying("Mild");
            }

            @Override
            public Flux<ChatResponse> stream(Prompt prompt) {
                return Flux.just(call(prompt));
            }
        };

        assertThat(ask(ChatClient.builder(stub)).rest()).containsExactly(new Part.Text("Mild"));
    }

    private static Shown ask(ChatClient.Builder client) {
        return new Shown(SpringAi.agent(client.build()), QUESTION);
    }

    private static ToolCallingAdvisor loopWith(ToolCallingManager manager) {
        return ToolCallingAdvisor.builder().toolCallingManager(manager).build();
    }

    private static ChatResponse saying(String text) {
        return new ChatResponse(List.of(new Generation(new AssistantMessage(text))));
    }

    /** An advisor outside the tool loop. */
    private record Around(BiFunction<ChatClientRequest, StreamAdvisorChain, Flux<ChatClientResponse>> advice)
            implements StreamAdvisor {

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
}

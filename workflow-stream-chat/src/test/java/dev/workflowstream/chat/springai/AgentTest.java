package dev.workflowstream.chat.springai;

import static dev.workflowstream.chat.Part.ToolCall;
import static dev.workflowstream.chat.Part.ToolResult;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Part.Reasoning;
import dev.workflowstream.chat.Part.Step;
import dev.workflowstream.chat.Part.Text;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.springai.Forecasts.Forecast;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.messages.UserMessage;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The agent on each of Spring AI's real clients. */
@ParameterizedClass
@EnumSource
class AgentTest {

    private static final ChatMessage QUESTION = ChatMessage.user("1", "Weather in {city}?");
    private static final String OSLO = "{\"city\":\"Oslo\"}";
    private static final String ROME = "{\"city\":\"Rome\"}";

    record Confirmation(String question) {}

    private final Provider provider;
    private final MockModel model;
    private final Forecasts tools = new Forecasts();
    private final ChatClient client;
    private final ChatAgent agent;

    AgentTest(Provider provider) throws IOException {
        this.provider = provider;
        model = new MockModel(provider);
        client = ChatClient.builder(provider.client(model.url()))
                .defaultTools(tools, SpringAi.clientTool("confirm", "Asks the user", Confirmation.class))
                .build();
        agent = SpringAi.agent(client);
    }

    @AfterEach
    void close() throws IOException {
        model.close();
    }

    @Test
    void reasoningAndTextAreShownTokenByToken() throws Exception {
        Shown shown = new Shown(agent, QUESTION);
        MockModel.Call call = model.next();

        call.think("Hm").think("Hm").say("Wärm 🙂");
        assertThat(List.of(shown.next(), shown.next(), shown.next()))
                .containsExactly(new Reasoning("Hm"), new Reasoning("Hm"), new Text("Wärm 🙂"));
        call.say(" ").finish();

        assertThat(shown.rest()).containsExactly(new Text(" "));
    }

    @Test
    void thePromptHasTheHistoryWithItsToolCallsInOrder() throws Exception {
        List<Part> answer = List.of(
                new Step(),
                new Text("Looking"),
                forecast("a", "Oslo"),
                ToolCall.of("b", "tides", "{malformed"),
                ToolCall.forClient("c", "confirm", Map.of()),
                ToolResult.error("b", "Broken"),
                ToolResult.of("a", "Cold"),
                new Step(),
                new Reasoning("Hm"),
                new Text("It is cold"));
        new Shown(
                SpringAi.agent(turn -> client.prompt().system("This is " + turn.chatId())),
                QUESTION,
                new ChatMessage("2", ChatMessage.Role.ASSISTANT, answer, StreamState.COMPLETED),
                ChatMessage.user("3", "Why?"));

        MockModel.Call call = model.next();
        assertThat(call.messages())
                .containsExactly(
                        "system: This is chat",
                        "user: Weather in {city}?",
                        "assistant: Looking[forecast, tides]",
                        "tool: \"Cold\"",
                        "tool: {\"error\":\"Broken\"}",
                        "assistant: It is cold",
                        "user: Why?");
        call.finish();
    }

    @Test
    void eachParallelCallAndResultIsShownAsItHappens() throws Exception {
        Shown shown = new Shown(agent, QUESTION);
        model.next()
                .say("Looking")
                .callTool("a", "forecast", OSLO)
                .callTool("b", "radar", "{}")
                .callTool("c", "forecast", ROME)
                .finish();

        assertThat(List.of(shown.next(), shown.next(), shown.next(), shown.next(), shown.next()))
                .containsExactly(
                        new Text("Looking"),
                        forecast("a", "Oslo"),
                        ToolCall.of("b", "radar", Map.of()),
                        forecast("c", "Rome"),
                        result("a", "Oslo"));
        tools.radarMayEnd.countDown();
        assertThat(List.of(shown.next(), shown.next()))
                .containsExactly(ToolResult.of("b", "clear"), result("c", "Rome"));

        MockModel.Call second = model.next();
        assertThat(second.messages()).hasSize(5).contains("assistant: Looking[forecast, radar, forecast]");
        second.say("Mild").finish();
        assertThat(shown.rest()).containsExactly(new Text("Mild"));
    }

    @Test
    void callsWithTheSameIdOrNoneGetIdsOfTheirOwn() throws Exception {
        Shown shown = new Shown(agent, QUESTION);
        String id = provider == Provider.OLLAMA ? "" : "call_0";
        model.next().callTool(id, "forecast", OSLO).finish();
        model.next().callTool(id, "forecast", OSLO).finish();
        model.next().finish();

        List<Part> parts = shown.rest();
        String first = ((ToolCall) parts.get(0)).id();
        String second = ((ToolCall) parts.get(2)).id();
        assertThat(List.of(first, second)).doesNotHaveDuplicates().doesNotContain("");
        assertThat(parts)
                .containsExactly(
                        forecast(first, "Oslo"),
                        result(first, "Oslo"),
                        forecast(second, "Oslo"),
                        result(second, "Oslo"));
    }

    @Test
    void theModelLearnsWhyAToolFailedAndThePageDoesNot() throws Exception {
        Shown shown = new Shown(agent, QUESTION);
        model.next().callTool("a", "tides", "{}").finish();
        MockModel.Call second = model.next();
        second.say("Sorry").finish();

        assertThat(second.messages()).endsWith("tool: password=secret");
        assertThat(shown.rest())
                .containsExactly(
                        ToolCall.of("a", "tides", Map.of()),
                        ToolResult.error("a", "The tool failed."),
                        new Text("Sorry"));
    }

    @Test
    void anExceptionThatSpringAiRethrowsEndsTheAnswerForGood() throws Exception {
        Shown shown = new Shown(agent, QUESTION);
        model.next()
                .callTool("a", "archive", "{}")
                .callTool("b", "forecast", OSLO)
                .finish();

        assertThat(List.of(shown.next(), shown.next(), shown.next(), shown.next()))
                .endsWith(ToolResult.error("a", "The tool failed."), ToolResult.error("b", "The tool was not run."));
        assertThat(shown.failure()).hasRootCauseMessage("The disk is gone").matches(e -> !agent.isWorthRetrying(e));
    }

    @Test
    void aCallOfAnUnknownToolFailsTheAttemptAfterTheOtherResults() throws Exception {
        Shown shown = new Shown(agent, QUESTION);
        model.next()
                .callTool("a", "forecast", OSLO)
                .callTool("b", "invented", "{}")
                .finish();

        assertThat(List.of(shown.next(), shown.next(), shown.next(), shown.next()))
                .endsWith(result("a", "Oslo"), ToolResult.error("b", "The tool was not run."));
        assertThat(shown.failure()).hasMessageContaining("invented").matches(agent::isWorthRetrying);
    }

    @Test
    void aToolThatReturnsDirectEndsTheAnswerWithItsResult() throws Exception {
        Shown shown = new Shown(agent, QUESTION);
        model.next().callTool("a", "warning", "{}").finish();

        assertThat(shown.rest()).containsExactly(ToolCall.of("a", "warning", Map.of()), ToolResult.of("a", "Storm"));
    }

    @Test
    void aClientToolPausesTheAnswerOnceTheServersToolsHaveRun() throws Exception {
        Shown shown = new Shown(agent, QUESTION);
        MockModel.Call call = model.next();
        call.callTool("a", "confirm", "{\"question\":\"Go?\"}")
                .callTool("b", "forecast", OSLO)
                .finish();

        assertThat(call.tools()).contains("confirm");
        assertThat(shown.rest())
                .containsExactly(
                        ToolCall.forClient("a", "confirm", new Confirmation("Go?")),
                        forecast("b", "Oslo"),
                        result("b", "Oslo"));
    }

    @Test
    void anAgUiPageAddsToolsButCannotReplaceTheServers() throws Exception {
        JsonNode request = JsonMapper.shared().readTree("""
                {"threadId": "chat", "runId": "1", "tools": [
                  {"name": "locate", "description": "", "parameters": {}},
                  {"name": "forecast", "description": "The page's own", "parameters": {"type": "object"}}]}""");
        Shown shown = new Shown(agent, new Turn("chat", null, List.of(QUESTION), request));
        MockModel.Call call = model.next();
        call.callTool("a", "locate", "{}").callTool("b", "forecast", OSLO).finish();

        assertThat(call.tools()).containsOnlyOnce("locate", "forecast");
        assertThat(call.request.toString()).doesNotContain("The page's own");
        assertThat(shown.rest())
                .containsExactly(
                        ToolCall.forClient("a", "locate", Map.of()), forecast("b", "Oslo"), result("b", "Oslo"));
    }

    @Test
    void aBrokenConnectionIsWorthARetry() throws Exception {
        Shown shown = new Shown(agent, QUESTION);
        MockModel.Call call = model.next().say("Half");
        shown.next();
        call.hangUp();

        assertThat(shown.failure()).matches(agent::isWorthRetrying);
    }

    @ParameterizedTest
    @CsvSource({"400,false", "401,false", "404,false", "409,true", "429,true", "503,true"})
    void anErrorStatusIsWorthARetryOnlyIfItMayPass(int status, boolean worthIt) throws Exception {
        Shown shown = new Shown(agent, QUESTION);
        model.next().refuse(status);

        assertThat(agent.isWorthRetrying(shown.failure())).isEqualTo(worthIt);
    }

    @Test
    void aResponseThatEndsBeforeTheModelHasFinishedFailsAndRunsNoTool() throws Exception {
        Shown shown = new Shown(agent, QUESTION);
        model.next().say("Half").callTool("a", "forecast", OSLO).endResponse();

        assertThat(shown.next()).isEqualTo(new Text("Half"));
        assertThat(shown.failure())
                .hasMessageContaining("before the model had finished")
                .matches(agent::isWorthRetrying);
        assertThat(tools.asked).isEmpty();
    }

    @Test
    void anAnswerThatRunsOutOfTokensFailsForGood() throws Exception {
        Shown shown = new Shown(agent, QUESTION);
        model.next().say("Half").finish("length");

        assertThat(shown.next()).isEqualTo(new Text("Half"));
        assertThat(shown.failure()).hasMessageContaining("length").matches(e -> !agent.isWorthRetrying(e));
    }

    @Test
    void aFinishThatTheClientDoesNotPassOnStillCompletes() throws Exception {
        Shown shown = new Shown(agent, QUESTION);
        String end = provider.end("eos").replace("prompt_eval_count", "cached");
        model.next().say("All").send(end).endResponse();

        assertThat(shown.rest()).containsExactly(new Text("All"));
    }

    @Test
    void stopClosesTheConnection() throws Exception {
        Shown shown = new Shown(agent, QUESTION);
        MockModel.Call call = model.next().say("One");
        shown.next();

        shown.stop();

        if (provider == Provider.OLLAMA) {
            // Its client passes a cancel on only when the next token comes.
            await().untilAsserted(() -> assertThatIOException().isThrownBy(() -> call.say(" more")));
        } else {
            assertThat(call.isClosedByClient()).isTrue();
        }
    }

    @Test
    void aMemoryAdvisorDoesNotRepeatTheHistory() throws Exception {
        ChatMemory memory = MessageWindowChatMemory.builder().build();
        memory.add("chat", new UserMessage("Edited away"));
        var advisor = MessageChatMemoryAdvisor.builder(memory).build();
        Shown shown = new Shown(SpringAi.agent(turn -> client.prompt().advisors(advisor)), QUESTION);
        MockModel.Call call = model.next();
        call.callTool("a", "forecast", OSLO).finish();
        model.next().finish();

        assertThat(call.messages()).containsExactly("user: Weather in {city}?");
        assertThat(shown.rest()).containsExactly(forecast("a", "Oslo"), result("a", "Oslo"));
    }

    private static ToolCall forecast(String id, String city) {
        return ToolCall.of(id, "forecast", Map.of("city", city));
    }

    private static ToolResult result(String id, String city) {
        return ToolResult.of(id, new Forecast(city, 21));
    }
}

package dev.workflowstream.chat.langchain4j;

import static dev.workflowstream.chat.langchain4j.Agents.answer;
import static dev.workflowstream.chat.langchain4j.Agents.failure;
import static dev.workflowstream.chat.langchain4j.Agents.turn;
import static dev.workflowstream.chat.providers.Reply.calling;
import static dev.workflowstream.chat.providers.Reply.reply;
import static dev.workflowstream.chat.providers.Reply.saying;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.langchain4j.agent.tool.ReturnBehavior;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolMemoryId;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.exception.ToolErrorVisibleToLlm;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatMessage.Failure.Code;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.providers.MockProvider;
import dev.workflowstream.chat.providers.OpenAiWire;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ToolsTest {

    @AutoClose
    private final MockProvider provider = new MockProvider(new OpenAiWire());

    private final StreamingChatModel model = Agents.openAi(provider).build();
    private final Desk desk = new Desk();
    private final ChatAgent agent = LangChain4j.agent(model, desk);

    static class Desk {

        final AtomicInteger counted = new AtomicInteger();

        @Tool
        int count() {
            return counted.incrementAndGet();
        }

        @Tool
        String chat(@ToolMemoryId String id) {
            return id;
        }

        @Tool
        String book(int seats) {
            throw ToolErrorVisibleToLlm.from("No " + seats + " seats", new IllegalStateException("secret"));
        }

        @Tool
        List<Content> map() {
            return List.of(TextContent.from("Oslo"), ImageContent.from("AAEC", "image/png"));
        }

        @Tool
        String quota() {
            throw AgentFailure.permanent(Code.RATE_LIMITED, "Used up", null);
        }

        @Tool(returnBehavior = ReturnBehavior.IMMEDIATE)
        String warn() {
            return "Storm";
        }

        @Tool(returnBehavior = ReturnBehavior.IMMEDIATE_IF_LAST)
        void finish() {}
    }

    public interface Greeter {
        String greet(String who);
    }

    public static class PoliteGreeter implements Greeter {

        @Tool(name = "welcome")
        @Override
        public String greet(String guest) {
            return "Hello " + guest;
        }
    }

    @Test
    void theMemoryIdIsTheChatsId() {
        assertThat(resultOf(agent, "chat", "{}")).isEqualTo(Part.ToolResult.of("call", "trip"));
    }

    @Test
    void anExceptionThatIsMeantForTheModelIsTold() {
        assertThat(resultOf(agent, "book", "{\"seats\":2}")).isEqualTo(Part.ToolResult.error("call", "No 2 seats"));
    }

    @Test
    void theModelLearnsWhatIsWrongWithItsInput() {
        Part.ToolResult result = resultOf(agent, "book", "{\"seats\":\"many\"}");

        assertThat(result.failed()).isTrue();
        assertThat(result.text()).contains("seats", "many");
    }

    @Test
    void anImageInAResultIsLeftOut() {
        assertThat(resultOf(agent, "map", "{}")).isEqualTo(Part.ToolResult.of("call", "Oslo\n[IMAGE left out]"));
    }

    @Test
    void aToolCanEndTheAnswerWithAFailure() {
        provider.script(calling("quota", "{}"), saying("Done"));

        assertThat(failure(agent, turn()).code()).isEqualTo(Code.RATE_LIMITED);
    }

    @ParameterizedTest
    @CsvSource({"warn, warn, 1", "count, warn, 2", "count, finish, 1", "finish, count, 2"})
    void toolsReturnImmediatelyByLangChain4jsRule(String first, String second, int modelCalls) {
        provider.script(calling(first, "{}").call(second, "{}"), saying("Done"));

        assertThat(answer(agent).parts(Part.ToolResult.class)).hasSize(2);
        assertThat(provider.calls()).hasSize(modelCalls);
    }

    @Test
    void aToolRunsAtMostFortyTimes() {
        provider.always(calling("count", "{}"));

        assertThat(failure(agent, turn()).code()).isEqualTo(Code.TOOL_LIMIT);
        assertThat(desk.counted).hasValue(40);
    }

    @Test
    void theLimitCountsTheEarlierCallsOfAnAnswerThatGoesOn() {
        ChatAgent limited =
                LangChain4j.agent(turn -> LangChain4j.request(model).tools(desk).maxToolCalls(2));
        provider.script(calling("count", "{}").call("finish", "{}"));
        provider.always(calling("count", "{}"));
        ChatMessage soFar = answer(limited);

        AgentFailure failure = failure(limited, turn(ChatMessage.user("q", "Oslo?"), soFar));

        assertThat(failure.code()).isEqualTo(Code.TOOL_LIMIT);
        assertThat(desk.counted).hasValue(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aProxysToolRunsThroughItsAdvice(boolean isSubclass) {
        ProxyFactory proxy = new ProxyFactory(new PoliteGreeter());
        proxy.setProxyTargetClass(isSubclass);
        proxy.addAdvice((MethodInterceptor) call -> call.proceed() + "!");

        Part.ToolResult result = resultOf(LangChain4j.agent(model, proxy.getProxy()), "welcome", "{\"guest\":\"Ada\"}");

        assertThat(result.text()).isEqualTo("Hello Ada!");
    }

    @Test
    void twoToolsOfOneNameAreRefusedAtOnce() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> LangChain4j.agent(model, desk, new Desk()))
                .withMessageContaining("unique");
    }

    @Test
    void oneTurnsToolsDoNotStayInASharedRequest() {
        LangChain4j.Request shared = LangChain4j.request(model).tools(new PoliteGreeter());
        provider.always(saying("Done"));

        answer(LangChain4j.agent(turn -> shared.tools(desk)));
        answer(LangChain4j.agent(turn -> shared));

        assertThat(provider.calls().get(0).request.tools()).contains("welcome", "count");
        assertThat(provider.lastRequest().tools()).containsExactly("welcome");
    }

    @Test
    void aPagesSchemaKeepsItsConstraintsAndItsDefinitions() {
        provider.script(saying("Done"));

        answer(LangChain4j.agent(model), declaring("""
                {"$schema": "draft-07", "type": "object", "required": ["zoom"], "additionalProperties": {},
                 "properties": {"zoom": {"type": "integer", "minimum": 1}, "at": {"$ref": "#/definitions/place"}},
                 "definitions": {"place": {"type": "string"}}}"""));

        assertThat(provider.lastRequest().json().at("/tools/0/function/parameters"))
                .isEqualTo(json("""
                        {"type": "object", "required": ["zoom"], "$defs": {"place": {"type": "string"}},
                         "properties": {"zoom": {"type": "integer", "minimum": 1}, "at": {"$ref": "#/$defs/place"}}}"""));
    }

    @Test
    void aPagesMalformedSchemaIsRefused() {
        Turn turn = declaring("{\"type\": \"object\", \"properties\": {\"zoom\": 1}}");

        assertThat(failure(agent, turn).code()).isEqualTo(Code.REFUSED);
    }

    private Part.ToolResult resultOf(ChatAgent asked, String tool, String input) {
        provider.script(reply().callWithId("call", tool, input), saying("Done"));
        return answer(asked).parts(Part.ToolResult.class).get(0);
    }

    private static Turn declaring(String schema) {
        return new Turn("trip", "Ada", List.of(ChatMessage.user("q", "Oslo?")), json("""
                {"threadId": "trip", "runId": "1", "tools": [{"name": "show", "parameters": %s}]}""".formatted(schema)));
    }

    private static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text);
    }
}

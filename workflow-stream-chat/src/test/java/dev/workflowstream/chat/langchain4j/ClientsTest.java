package dev.workflowstream.chat.langchain4j;

import static dev.workflowstream.chat.langchain4j.Agents.answer;
import static dev.workflowstream.chat.langchain4j.Agents.failure;
import static dev.workflowstream.chat.langchain4j.Agents.question;
import static dev.workflowstream.chat.langchain4j.Agents.turn;
import static dev.workflowstream.chat.providers.Reply.reply;
import static dev.workflowstream.chat.providers.Reply.saying;
import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.exception.AsyncNotSupportedException;
import dev.langchain4j.exception.AuthenticationException;
import dev.langchain4j.exception.ContentFilteredException;
import dev.langchain4j.exception.InvalidRequestException;
import dev.langchain4j.exception.RateLimitException;
import dev.langchain4j.model.anthropic.AnthropicStreamingChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.listener.ChatModelErrorContext;
import dev.langchain4j.model.chat.listener.ChatModelListener;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatModelStreamingEvent;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.langchain4j.model.output.FinishReason;
import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatMessage.Failure.Code;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.providers.AnthropicWire;
import dev.workflowstream.chat.providers.GeminiWire;
import dev.workflowstream.chat.providers.MockProvider;
import dev.workflowstream.chat.providers.OpenAiWire;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What differs between LangChain4j's clients. */
class ClientsTest {

    @AutoClose
    private final MockProvider openAi = new MockProvider(new OpenAiWire());

    @AutoClose
    private final MockProvider gemini = new MockProvider(new GeminiWire());

    @AutoClose
    private final MockProvider anthropic = new MockProvider(new AnthropicWire());

    private final List<Throwable> errors = new CopyOnWriteArrayList<>();
    private final List<ChatModelListener> listeners = List.of(new ChatModelListener() {
        @Override
        public void onError(ChatModelErrorContext context) {
            errors.add(context.error());
        }
    });

    @Test
    void aGeneratedImageBecomesAFile() {
        gemini.script(reply().raw(event("""
                {"candidates":[{"content":{"parts":[{"inlineData":{"mimeType":"image/png","data":"AAEC"}}]}}]}""")));

        ChatMessage answer = answer(LangChain4j.agent(Agents.gemini(gemini).build()));

        assertThat(answer.parts(Part.File.class))
                .containsExactly(Part.File.of("image/png", null, new byte[] {0, 1, 2}));
    }

    @Test
    void geminisReasoningCountsAsOutput() {
        gemini.script(saying("Mild").raw(event("""
                {"candidates":[{"finishReason":"STOP"}],"usageMetadata":\
                {"promptTokenCount":10,"candidatesTokenCount":3,"thoughtsTokenCount":4,"totalTokenCount":17}}""")).endEarly());

        ChatMessage answer = answer(LangChain4j.agent(Agents.gemini(gemini).build()));

        assertThat(answer.parts(Part.Usage.class)).containsExactly(Part.Usage.of("mock", 10, 7));
    }

    @Test
    void aReasonThatTheClientDoesNotKnowIsReadFromAnEventWithAToken() {
        openAi.script(reply().raw(event("""
                {"choices":[{"index":0,"delta":{"content":"Mild"},"finish_reason":"eos"}]}""")).endEarly());

        assertThat(answer(LangChain4j.agent(Agents.openAi(openAi).build())).text())
                .isEqualTo("Mild");
    }

    @Test
    void reasoningGoesBackOnlyToItsOwnProvider() {
        StreamingChatModel reasoner =
                Agents.openAi(openAi).returnThinking(true).sendThinking(true).build();
        openAi.script(reply().think("Pondering").call("forecast", "{\"city\":\"Oslo\"}"), saying("Mild"));
        anthropic.script(saying("Yes"));

        ChatMessage first = answer(LangChain4j.agent(reasoner, new TripChats.Weather()));
        answer(onAnthropic(), turn(ChatMessage.user("q", "Oslo?"), first, ChatMessage.user("r", "Sure?")));

        assertThat(openAi.lastRequest().json().toString()).contains("Pondering");
        assertThat(anthropic.lastRequest().json().toString())
                .contains("forecast")
                .doesNotContain("Pondering");
    }

    @Test
    void aFileThatTheClientCannotSendIsRefused() {
        ChatMessage question = question(Part.File.of("audio/wav", null, new byte[1]));

        assertThat(failure(onAnthropic(), turn(question)).code()).isEqualTo(Code.REFUSED);
    }

    @Test
    void aModelWithoutAPublisherIsNotAskedForOne() {
        gemini.script(saying("Mild"));

        answer(LangChain4j.agent(Agents.gemini(gemini).listeners(listeners).build()));

        assertThat(errors).isEmpty();
    }

    @Test
    void aModelWhoseHttpClientCannotPublishIsAskedToOnlyOnce() {
        ChatAgent agent = LangChain4j.agent(
                new OpenAiStreamingChatModel(Agents.openAi(openAi).listeners(listeners)) {
                    @Override
                    public Flow.Publisher<ChatModelStreamingEvent> doChat(ChatRequest request) {
                        throw new AsyncNotSupportedException("stream() is not implemented");
                    }
                });
        openAi.always(saying("Mild"));

        assertThat(List.of(answer(agent).text(), answer(agent).text())).containsOnly("Mild");
        assertThat(errors).hasSize(1);
    }

    @Test
    void theWholeTextIsShownIfNoTokenCame() {
        ChatAgent agent = stub(handler -> handler.onCompleteResponse(
                mild().finishReason(FinishReason.STOP).build()));

        assertThat(answer(agent).text()).isEqualTo("Mild");
    }

    @Test
    void aResponseWithoutAReasonIsToBeRetried() {
        ChatAgent agent = stub(handler -> handler.onCompleteResponse(mild().build()));

        assertThat(failure(agent, turn()).retryAfter()).isPresent();
    }

    static Stream<Arguments> errorsWithoutAStatus() {
        return Stream.of(
                Arguments.of(new RateLimitException("Slow down"), Code.RATE_LIMITED),
                Arguments.of(new AuthenticationException("Wrong key"), Code.ERROR),
                Arguments.of(new InvalidRequestException("Input is too long"), Code.TOO_LONG),
                Arguments.of(new ContentFilteredException("No"), Code.FILTERED));
    }

    @ParameterizedTest
    @MethodSource("errorsWithoutAStatus")
    void anErrorWithoutAStatusIsKnownByItsType(Throwable error, Code code) {
        assertThat(failure(stub(handler -> handler.onError(error)), turn()).code())
                .isEqualTo(code);
    }

    private ChatAgent onAnthropic() {
        return LangChain4j.agent(AnthropicStreamingChatModel.builder()
                .baseUrl(anthropic.url() + "/v1")
                .apiKey("key")
                .modelName("mock")
                .build());
    }

    private static ChatAgent stub(Consumer<StreamingChatResponseHandler> reply) {
        return LangChain4j.agent(new StreamingChatModel() {
            @Override
            public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
                reply.accept(handler);
            }
        });
    }

    private static ChatResponse.Builder mild() {
        return ChatResponse.builder().aiMessage(AiMessage.from("Mild"));
    }

    private static String event(String json) {
        return "data: " + json + "\n\n";
    }
}

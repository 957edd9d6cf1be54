package dev.workflowstream.chat;

import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.googleai.GoogleAiGeminiStreamingChatModel;
import dev.workflowstream.chat.providers.GeminiWire;
import dev.workflowstream.chat.providers.Wire;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class LangChain4jGeminiTest extends LangChain4jAcceptance {

    @Override
    Wire wire() {
        return new GeminiWire();
    }

    @Override
    StreamingChatModel client(Duration timeout) {
        return GoogleAiGeminiStreamingChatModel.builder()
                .baseUrl(model.url() + "/v1beta")
                .apiKey("none")
                .sendThinking(true)
                .modelName("mock")
                .returnThinking(true)
                .timeout(timeout)
                .build();
    }

    @Override
    Set<Gap> gaps() {
        return Set.of(Gap.TOOL_INPUT, Gap.RETRY_AFTER, Gap.CLOSE_BEFORE_RESPONSE, Gap.END_AFTER_CALL);
    }
}

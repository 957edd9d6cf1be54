package dev.workflowstream.chat;

import dev.langchain4j.model.anthropic.AnthropicStreamingChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.workflowstream.chat.providers.AnthropicWire;
import dev.workflowstream.chat.providers.Wire;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class LangChain4jAnthropicTest extends LangChain4jAcceptance {

    @Override
    Wire wire() {
        return new AnthropicWire();
    }

    @Override
    StreamingChatModel client(Duration timeout) {
        return AnthropicStreamingChatModel.builder()
                .baseUrl(model.url() + "/v1")
                .apiKey("none")
                .thinkingType("enabled")
                .thinkingBudgetTokens(1024)
                .maxTokens(4096)
                .modelName("mock")
                .returnThinking(true)
                .timeout(timeout)
                .build();
    }

    @Override
    Set<Gap> gaps() {
        return Set.of(Gap.RETRY_AFTER, Gap.EARLY_END);
    }
}

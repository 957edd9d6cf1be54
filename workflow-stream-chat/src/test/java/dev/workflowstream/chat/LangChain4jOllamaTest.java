package dev.workflowstream.chat;

import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.ollama.OllamaStreamingChatModel;
import dev.workflowstream.chat.providers.OllamaWire;
import dev.workflowstream.chat.providers.Wire;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class LangChain4jOllamaTest extends LangChain4jAcceptance {

    @Override
    Wire wire() {
        return new OllamaWire();
    }

    @Override
    StreamingChatModel client(Duration timeout) {
        return OllamaStreamingChatModel.builder()
                .baseUrl(model.url())
                .modelName("mock")
                .returnThinking(true)
                .timeout(timeout)
                .build();
    }

    @Override
    Set<Gap> gaps() {
        return Set.of(
                Gap.TOOL_INPUT,
                Gap.RETRY_AFTER,
                Gap.CLOSE_BEFORE_RESPONSE,
                Gap.EARLY_END,
                Gap.REASON_AFTER_CALL,
                Gap.PDF);
    }
}

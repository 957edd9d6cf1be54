package dev.workflowstream.chat;

import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.workflowstream.chat.providers.OpenAiWire;
import dev.workflowstream.chat.providers.Wire;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class LangChain4jOpenAiTest extends LangChain4jAcceptance {

    @Override
    Wire wire() {
        return new OpenAiWire();
    }

    @Override
    StreamingChatModel client(Duration timeout) {
        return OpenAiStreamingChatModel.builder()
                .baseUrl(model.url() + "/v1")
                .apiKey("none")
                .modelName("mock")
                .returnThinking(true)
                .timeout(timeout)
                .build();
    }

    @Override
    Set<Gap> gaps() {
        return Set.of(Gap.RETRY_AFTER);
    }
}

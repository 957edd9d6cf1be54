package dev.workflowstream.chat;

import dev.workflowstream.chat.providers.OllamaWire;
import dev.workflowstream.chat.providers.SpringAiClients;
import dev.workflowstream.chat.providers.Wire;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.springframework.ai.chat.model.ChatModel;

@Tag("extended")
class SpringAiOllamaTest extends SpringAiAcceptance {

    @Override
    Wire wire() {
        return new OllamaWire();
    }

    @Override
    ChatModel client(Duration timeout) {
        return SpringAiClients.ollama(model, timeout);
    }

    @Override
    Set<Gap> gaps() {
        return Set.of(Gap.TOOL_INPUT, Gap.CLOSE_IN_SILENCE, Gap.CLOSE_BEFORE_RESPONSE);
    }
}

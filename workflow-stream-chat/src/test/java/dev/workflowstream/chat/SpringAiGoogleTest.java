package dev.workflowstream.chat;

import dev.workflowstream.chat.providers.GeminiWire;
import dev.workflowstream.chat.providers.SpringAiClients;
import dev.workflowstream.chat.providers.Wire;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.springframework.ai.chat.model.ChatModel;

@Tag("extended")
class SpringAiGoogleTest extends SpringAiAcceptance {

    @Override
    Wire wire() {
        return new GeminiWire();
    }

    @Override
    ChatModel client(Duration timeout) {
        return SpringAiClients.google(model, timeout);
    }

    @Override
    Set<Gap> gaps() {
        return Set.of(Gap.TOOL_INPUT, Gap.FIRST_CHUNK);
    }
}

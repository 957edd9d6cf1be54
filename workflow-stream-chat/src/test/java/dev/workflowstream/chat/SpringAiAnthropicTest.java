package dev.workflowstream.chat;

import dev.workflowstream.chat.providers.AnthropicWire;
import dev.workflowstream.chat.providers.SpringAiClients;
import dev.workflowstream.chat.providers.Wire;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.springframework.ai.chat.model.ChatModel;

@Tag("extended")
class SpringAiAnthropicTest extends SpringAiAcceptance {

    @Override
    Wire wire() {
        return new AnthropicWire();
    }

    @Override
    ChatModel client(Duration timeout) {
        return SpringAiClients.anthropic(model, timeout, node.app().context());
    }

    @Override
    Set<Gap> gaps() {
        return Set.of(Gap.CLOSE_BEFORE_RESPONSE);
    }
}

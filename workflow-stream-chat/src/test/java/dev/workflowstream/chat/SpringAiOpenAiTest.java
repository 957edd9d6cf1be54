package dev.workflowstream.chat;

import dev.workflowstream.chat.providers.OpenAiWire;
import dev.workflowstream.chat.providers.SpringAiClients;
import dev.workflowstream.chat.providers.Wire;
import java.time.Duration;
import java.util.Set;
import org.springframework.ai.chat.model.ChatModel;

class SpringAiOpenAiTest extends SpringAiAcceptance {

    @Override
    Wire wire() {
        return new OpenAiWire();
    }

    @Override
    ChatModel client(Duration timeout) {
        return SpringAiClients.openAi(model, timeout, node.app().context());
    }

    @Override
    Set<Gap> gaps() {
        return Set.of(Gap.CLOSE_BEFORE_RESPONSE);
    }
}

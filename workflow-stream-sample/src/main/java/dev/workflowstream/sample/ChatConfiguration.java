package dev.workflowstream.sample;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatTool;
import java.util.Map;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The chat's backend: this bean opens the routes under {@code /api}. */
@Configuration(proxyBeanMethods = false)
class ChatConfiguration {

    @Bean
    Chat chat(SimulatedAgent model) {
        ChatTool refund = ChatTool.of(SimulatedAgent.REFUND, input -> Map.of("refunded", true))
                .needingApproval();
        // Nobody signs in here. An app with users takes ChatAccess.owner().
        return Chat.builder(model::answer, ChatAccess.everyone()).tools(refund).build();
    }
}

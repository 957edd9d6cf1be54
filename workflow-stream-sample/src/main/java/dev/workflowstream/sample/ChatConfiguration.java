package dev.workflowstream.sample;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatAgent;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The chat's backend: this bean opens the routes under {@code /api}. */
@Configuration(proxyBeanMethods = false)
class ChatConfiguration {

    @Bean
    Chat chat(SimulatedAgent model, ChatList list) {
        ChatAgent agent = turn -> {
            list.add(turn.chatId(), turn.prompt());
            return model.answer(turn);
        };
        // Nobody signs in here. An app with users takes ChatAccess.owner().
        return Chat.of(agent, ChatAccess.everyone());
    }
}

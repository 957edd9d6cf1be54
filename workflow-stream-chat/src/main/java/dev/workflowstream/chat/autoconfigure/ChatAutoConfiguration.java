package dev.workflowstream.chat.autoconfigure;

import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.autoconfigure.WorkflowStreamAutoConfiguration;
import dev.workflowstream.autoconfigure.WorkflowStreamWebAutoConfiguration;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.internal.answering.Answers;
import dev.workflowstream.chat.internal.history.ChatStore;
import dev.workflowstream.chat.internal.http.ChatRoutes;
import dev.workflowstream.chat.internal.http.MvcRoutes;
import dev.workflowstream.chat.internal.http.WebFluxRoutes;
import dev.workflowstream.web.spi.ReactiveResponses;
import dev.workflowstream.web.spi.ServletResponses;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;

/** Provides {@link ChatHistory}, and opens the routes if the app has a {@link Chat} bean. */
@AutoConfiguration(after = {WorkflowStreamAutoConfiguration.class, WorkflowStreamWebAutoConfiguration.class})
@ConditionalOnBean(StreamWriter.class)
@EnableConfigurationProperties(StreamSettings.class)
public final class ChatAutoConfiguration {

    @Bean
    @Fallback
    ChatStore workflowStreamChatHistory(StreamReader reader, StreamWriter writer, ObjectProvider<Chat> chat) {
        return new ChatStore(
                reader, writer, () -> Optional.ofNullable(chat.getIfAvailable()).map(Chat::idleTtl));
    }

    @Bean
    @ConditionalOnBean(Chat.class)
    Answers workflowStreamChatAnswers(Chat chat, ChatStore store, StreamWriter writer, StreamSettings settings) {
        return new Answers(chat, store, writer, settings);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBean({Chat.class, StreamWriter.class, ServletResponses.class})
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class Mvc {

        @Bean
        org.springframework.web.servlet.function.RouterFunction<?> workflowStreamChatRoutes(
                Chat chat, ChatStore store, Answers answers, ServletResponses responses) {
            return MvcRoutes.of(new ChatRoutes(chat, store, answers), responses);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBean({Chat.class, StreamWriter.class, ReactiveResponses.class})
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static class WebFlux {

        @Bean
        org.springframework.web.reactive.function.server.RouterFunction<?> workflowStreamChatRoutes(
                Chat chat, ChatStore store, Answers answers, ReactiveResponses responses) {
            return WebFluxRoutes.of(new ChatRoutes(chat, store, answers), responses);
        }
    }
}

package com.example;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatAgent;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.security.Principal;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The example of docs/chat.md, with the model and the signed-in user that it needs. */
@Configuration(proxyBeanMethods = false)
class ChatConfiguration {

    @Bean
    Chat chat(Model model) {
        return Chat.of(ChatAgent.text(turn -> model.tokens(turn.history())), ChatAccess.owner());
    }

    @Bean
    Model model() {
        return new Model();
    }

    @Bean
    Filter signIn() {
        return (request, response, chain) -> chain.doFilter(
                new HttpServletRequestWrapper((HttpServletRequest) request) {
                    @Override
                    public Principal getUserPrincipal() {
                        return () -> "user";
                    }
                },
                response);
    }
}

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
import reactor.core.publisher.Flux;

/** A chat that repeats the question, and a signed-in user to own it. */
@Configuration(proxyBeanMethods = false)
class ChatConfiguration {

    @Bean
    Chat chat() {
        return Chat.of(ChatAgent.text(turn -> Flux.just("You said: ", turn.prompt())), ChatAccess.owner());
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

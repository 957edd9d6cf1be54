package dev.workflowstream.faults;

import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.security.Principal;
import org.springframework.context.annotation.Bean;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/** A request's {@code User} header signs it in, on either web stack. */
class SignIn {

    static final String HEADER = "User";

    @Bean
    Filter servletSignIn() {
        return (request, response, chain) -> chain.doFilter(
                new HttpServletRequestWrapper((HttpServletRequest) request) {
                    @Override
                    public Principal getUserPrincipal() {
                        return principal(getHeader(HEADER));
                    }
                },
                response);
    }

    @Bean
    WebFilter reactiveSignIn() {
        return (exchange, chain) -> chain.filter(exchange.mutate()
                .principal(Mono.justOrEmpty(
                        principal(exchange.getRequest().getHeaders().getFirst(HEADER))))
                .build());
    }

    private static Principal principal(String user) {
        return user == null ? null : () -> user;
    }
}

package dev.workflowstream.chat;

import dev.workflowstream.testing.App;
import dev.workflowstream.testing.Apps;
import dev.workflowstream.testing.NettyServer;
import io.micrometer.context.ContextRegistry;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.security.Principal;
import java.util.concurrent.CountDownLatch;
import org.slf4j.MDC;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SignalType;
import reactor.util.context.Context;

/** An app with a chat, on a real server. A request's {@code User} header signs it in. */
record ChatNode(App app) {

    /** What a filter sets for each request, as a tracer or Spring Security would. */
    static final ThreadLocal<String> TRACE = new ThreadLocal<>();

    static {
        ContextRegistry.getInstance().registerThreadLocalAccessor("trace", TRACE);
    }

    static class OnTomcat {

        @Bean
        Filter signIn() {
            return (request, response, chain) -> {
                TRACE.set("traced");
                try (var unused = MDC.putCloseable("request", "logged")) {
                    chain.doFilter(
                            new HttpServletRequestWrapper((HttpServletRequest) request) {
                                @Override
                                public Principal getUserPrincipal() {
                                    return principal(getHeader("User"));
                                }
                            },
                            response);
                } finally {
                    TRACE.remove();
                }
            };
        }
    }

    @Import(NettyServer.class)
    static class OnNetty {

        /** Opens when the server has cancelled a request because its client left. */
        final CountDownLatch hungUp = new CountDownLatch(1);

        @Bean
        WebFilter signIn() {
            return (exchange, chain) -> chain.filter(exchange.mutate()
                            .principal(Mono.justOrEmpty(
                                    principal(exchange.getRequest().getHeaders().getFirst("User"))))
                            .build())
                    .contextWrite(Context.of("trace", "traced"))
                    .doFinally(signal -> {
                        if (signal == SignalType.CANCEL) {
                            hungUp.countDown();
                        }
                    });
        }
    }

    static ChatNode start(Apps apps, WebApplicationType type, Chat chat, String... properties) {
        ApplicationContextInitializer<GenericApplicationContext> withChat =
                context -> context.registerBean(Chat.class, () -> chat);
        return new ChatNode(apps.start(
                type,
                type == WebApplicationType.SERVLET ? OnTomcat.class : OnNetty.class,
                withChat,
                "server.shutdown=immediate",
                "workflow.stream.shutdown.drain=0s",
                properties));
    }

    private static Principal principal(String name) {
        return name == null ? null : () -> name;
    }

    <T> T bean(Class<T> type) {
        return app.bean(type);
    }

    ChatPage page(String chatId, String user) {
        return new ChatPage(app.url(""), chatId, user);
    }
}

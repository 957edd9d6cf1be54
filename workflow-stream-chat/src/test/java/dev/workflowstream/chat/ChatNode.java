package dev.workflowstream.chat;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.testing.TestPostgres;
import io.micrometer.context.ContextRegistry;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.security.Principal;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.slf4j.MDC;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SignalType;
import reactor.util.context.Context;

/** An app with a chat, on a real server. A request's {@code User} header signs it in. */
record ChatNode(ConfigurableApplicationContext context) implements AutoCloseable {

    /** What a filter sets for each request, as a tracer or Spring Security would. */
    static final ThreadLocal<String> TRACE = new ThreadLocal<>();

    static {
        ContextRegistry.getInstance().registerThreadLocalAccessor("trace", TRACE);
    }

    @EnableAutoConfiguration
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

    @EnableAutoConfiguration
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

        @Bean
        NettyReactiveWebServerFactory netty(ReactorResourceFactory resources) {
            var factory = new NettyReactiveWebServerFactory();
            factory.setResourceFactory(resources);
            return factory;
        }

        @Bean
        ReactorResourceFactory ownEventLoops() {
            var resources = new ReactorResourceFactory();
            resources.setUseGlobalResources(false);
            resources.setShutdownQuietPeriod(Duration.ZERO);
            return resources;
        }
    }

    static ChatNode start(WebApplicationType type, String schema, Chat chat, String... properties) {
        return new ChatNode(new SpringApplicationBuilder(
                        type == WebApplicationType.SERVLET ? OnTomcat.class : OnNetty.class)
                .web(type)
                .initializers(context -> ((GenericApplicationContext) context).registerBean(Chat.class, () -> chat))
                .properties(
                        "spring.datasource.url=" + TestPostgres.url(),
                        "spring.datasource.hikari.minimum-idle=0",
                        "spring.main.banner-mode=off",
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "server.shutdown=immediate",
                        "workflow.stream.shutdown.drain=0s",
                        "workflow.stream.schema.name=" + schema)
                .properties(properties)
                .run());
    }

    static void drop(String schema) {
        try (HikariDataSource pool = TestPostgres.pool(1)) {
            new JdbcTemplate(pool).execute("drop schema if exists " + schema + " cascade");
        }
    }

    private static Principal principal(String name) {
        return name == null ? null : () -> name;
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    ChatPage page(String chatId, String user) {
        return new ChatPage(
                "http://127.0.0.1:" + context.getEnvironment().getRequiredProperty("local.server.port"), chatId, user);
    }

    @Override
    public void close() {
        context.close();
    }
}

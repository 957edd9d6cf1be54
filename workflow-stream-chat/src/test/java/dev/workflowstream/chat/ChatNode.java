package dev.workflowstream.chat;

import dev.workflowstream.StreamReader;
import dev.workflowstream.spi.StreamNode;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.Apps;
import dev.workflowstream.testing.FaultProxy;
import dev.workflowstream.testing.NettyServer;
import dev.workflowstream.testing.TestPostgres;
import io.micrometer.context.ContextRegistry;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.net.URI;
import java.security.Principal;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.slf4j.MDC;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.jetty.servlet.JettyServletWebServerFactory;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationToken;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SignalType;
import reactor.util.context.Context;

/** An app with a chat, on a real server. A request's {@code User} header signs it in: with a name, with
 * {@code <name> from <issuer>} for a JWT, or with {@code anonymous} for an anonymous token. */
record ChatNode(App app) {

    /** What a filter sets for each request, as a tracer or Spring Security would. */
    static final ThreadLocal<String> TRACE = new ThreadLocal<>();

    static {
        ContextRegistry.getInstance().registerThreadLocalAccessor("trace", TRACE);
    }

    static class OnServlet {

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

    enum Server {
        TOMCAT,
        JETTY,
        NETTY;

        ChatNode start(Apps apps, Chat chat, Object... parts) {
            WebApplicationType type = this == NETTY ? WebApplicationType.REACTIVE : WebApplicationType.SERVLET;
            return ChatNode.start(
                    apps, type, chat, this == JETTY ? new Object[] {JettyServletWebServerFactory.class, parts} : parts);
        }
    }

    static ChatNode start(Apps apps, WebApplicationType type, Chat chat, Object... parts) {
        ApplicationContextInitializer<GenericApplicationContext> withChat =
                context -> context.registerBean(Chat.class, () -> chat);
        return new ChatNode(apps.start(
                type,
                type == WebApplicationType.SERVLET ? OnServlet.class : OnNetty.class,
                withChat,
                "server.shutdown=immediate",
                "workflow.stream.shutdown.drain=0s",
                parts));
    }

    static int databasePort() {
        return URI.create("//" + databaseAddress()).getPort();
    }

    /** The property that has a node reach the database through a proxy. */
    static String through(FaultProxy proxy) {
        return "spring.datasource.url=" + TestPostgres.url().replace(databaseAddress(), "127.0.0.1:" + proxy.port());
    }

    private static String databaseAddress() {
        return TestPostgres.url().split("/", -1)[2];
    }

    private static Principal principal(String name) {
        if (name == null) {
            return null;
        }
        String[] parts = name.split(" from ", 2);
        if (parts.length == 2) {
            return new JwtAuthenticationToken(
                    Jwt.withTokenValue("token")
                            .header("alg", "none")
                            .subject(parts[0])
                            .issuer(parts[1])
                            .build(),
                    List.of());
        }
        return name.equals("anonymous")
                ? new AnonymousAuthenticationToken("key", name, AuthorityUtils.createAuthorityList("ROLE_ANONYMOUS"))
                : () -> name;
    }

    <T> T bean(Class<T> type) {
        return app.bean(type);
    }

    /** Runs a query, in which <code>{schema}</code> is the node's. */
    List<Map<String, Object>> query(String sql, Object... parameters) {
        return jdbc().queryForList(inSchema(sql), parameters);
    }

    void update(String sql, Object... parameters) {
        jdbc().update(inSchema(sql), parameters);
    }

    /** The rows and streams that a chat has. */
    long traces(String chatId) {
        return Stream.of("stored_message", "stored_part", "stored_file")
                        .mapToLong(table -> query("select 1 from {schema}." + table + " where chat_id = ?", chatId)
                                .size())
                        .sum()
                + query("select 1 from {schema}.stored_chat where id = ?", chatId)
                        .size()
                + bean(StreamReader.class).list("chat:" + chatId, 1000).size();
    }

    private JdbcTemplate jdbc() {
        return new JdbcTemplate(bean(DataSource.class));
    }

    private String inSchema(String sql) {
        return sql.replace("{schema}", bean(StreamNode.class).schema());
    }

    ChatPage page(String chatId, String user) {
        return new ChatPage(app.url(""), chatId, user);
    }
}

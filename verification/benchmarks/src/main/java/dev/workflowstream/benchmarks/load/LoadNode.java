package dev.workflowstream.benchmarks.load;

import dev.workflowstream.StreamWriter;
import dev.workflowstream.benchmarks.contenders.App;
import dev.workflowstream.benchmarks.contenders.ChatServer;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.web.SseStream;
import jakarta.servlet.Filter;
import java.io.IOException;
import java.security.Principal;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A node with every {@link Route} and the default settings, in a JVM of its own. */
public final class LoadNode {

    private static final Model MODEL = new Model();

    private LoadNode() {}

    /** Takes a JDBC URL and properties, and serves until its input closes. */
    public static void main(String[] args) throws IOException {
        var unused = MODEL.tokens("0_0_0").blockLast(); // It loads the text.
        App.serve(args, Routes.class);
    }

    @RestController
    record Routes(StreamWriter writer, ObjectProvider<RedisRelay> redis) {

        /** Boot would prefer Tomcat, since it is on the class path. */
        @Bean
        @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
        static NettyReactiveWebServerFactory netty() {
            return new NettyReactiveWebServerFactory();
        }

        @Bean
        @Lazy
        @ConditionalOnProperty("redis")
        static RedisRelay relay(@Value("${redis}") int port) {
            return new RedisRelay(port);
        }

        @Bean
        static Chat chat() {
            return Chat.of(
                    ChatAgent.text(
                            turn -> MODEL.tokens(turn.request().path("script").asString())),
                    ChatAccess.owner());
        }

        @Bean
        static Filter signInOnTomcat() {
            return ChatServer.signIn();
        }

        @Bean
        static WebFilter signInOnNetty() {
            return (exchange, chain) -> {
                Principal user = () -> exchange.getRequest().getHeaders().getFirst(ChatServer.USER);
                return chain.filter(exchange.mutate().principal(Mono.just(user)).build());
            };
        }

        @PostMapping(path = "/flux/{script}", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
        Flux<String> flux(@PathVariable String script) {
            return MODEL.tokens(script);
        }

        @PostMapping(path = "/redis/{script}", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
        Flux<String> throughRedis(@PathVariable String script) {
            return redis.getObject().through(script, MODEL.tokens(script));
        }

        @PostMapping("/pipe/{script}")
        void pipe(@PathVariable String script) {
            var unused = writer.pipeText(script + "/output", MODEL.tokens(script));
        }

        @GetMapping("/pipe/{script}")
        SseStream follow(@PathVariable String script) {
            return SseStream.of(script + "/output");
        }
    }
}

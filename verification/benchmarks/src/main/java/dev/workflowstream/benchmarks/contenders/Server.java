package dev.workflowstream.benchmarks.contenders;

import dev.workflowstream.benchmarks.harness.Child;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.web.SseStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.function.ThrowingConsumer;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import reactor.core.publisher.Flux;

/** A workflow-stream node with HTTP, in a JVM of its own. */
public final class Server implements AutoCloseable {

    public static final String MVC = "spring.main.web-application-type=servlet";
    public static final String WEBFLUX = "spring.main.web-application-type=reactive";

    /** A profile with those of the settings in docs/operations.md that Boot has no property for. */
    public static final String SMALL_BUFFERS = "small-buffers";

    /** A profile with a chat that anybody may watch. */
    public static final String CHAT = "chat";

    public final Child process;
    public final int port;

    public Server(Stage stage, String heap, String... properties) throws Exception {
        process = stage.own(Child.java(
                Server.class,
                heap,
                Stream.concat(Stream.of(stage.url), Stream.of(properties)).toArray(String[]::new)));
        port = process.next().path("port").asInt();
    }

    @Override
    public void close() {
        process.close();
    }

    public static void main(String[] args) throws IOException {
        App.serve(args, Routes.class);
    }

    @RestController
    record Routes(JdbcTemplate jdbc) {

        /** Boot would prefer Tomcat, since it is on the class path. */
        @Bean
        @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
        static NettyReactiveWebServerFactory netty() {
            return new NettyReactiveWebServerFactory();
        }

        @Bean
        @Profile(SMALL_BUFFERS)
        static TomcatConnectorCustomizer smallBuffers() {
            return connector -> {
                connector.setProperty("socket.appReadBufSize", "1024");
                connector.setProperty("socket.appWriteBufSize", "2048");
                connector.setProperty("maxTrailerSize", "256");
            };
        }

        @Bean
        @Profile(CHAT)
        static Chat chat() {
            return Chat.of(turn -> Flux.empty(), ChatAccess.everyone());
        }

        /** The bytes that a full collection leaves. */
        @GetMapping("/heap")
        long heap() {
            System.gc();
            return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        }

        @GetMapping("/streams/{run}/{name}")
        SseStream stream(@PathVariable String run, @PathVariable String name) {
            return SseStream.of(run + "/" + name);
        }

        /** What an app would write without workflow-stream. */
        @GetMapping("/paged/{run}/{name}")
        SseEmitter paged(@PathVariable String run, @PathVariable String name) {
            SseEmitter emitter = new SseEmitter(0L);
            ThrowingConsumer<SseEmitter.SseEventBuilder> send = emitter::send;
            AtomicInteger index = new AtomicInteger();
            Timing.THREADS.execute(() -> {
                new PagedSql(jdbc).read(run + "/" + name, 0, chunk -> {
                    send.accept(
                            SseEmitter.event().id(index.getAndIncrement() + "").data(chunk));
                    return true;
                });
                send.accept(SseEmitter.event().name("end").data("{}"));
                emitter.complete();
            });
            return emitter;
        }
    }
}

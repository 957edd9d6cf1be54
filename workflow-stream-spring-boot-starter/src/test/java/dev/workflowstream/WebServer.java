package dev.workflowstream;

import dev.workflowstream.testing.App;
import dev.workflowstream.testing.Apps;
import dev.workflowstream.testing.NettyServer;
import dev.workflowstream.web.SseStream;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.reactivestreams.Publisher;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.jetty.servlet.JettyServletWebServerFactory;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.WebFilter;
import org.springframework.web.util.ContentCachingResponseWrapper;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The servers under test. Each has the same router function at {@code /routed}, a controller that sets a status on the
 * response at {@code /refused}, and a filter that keeps the body of {@code /logged} until it is whole, as logging
 * filters do.
 */
enum WebServer {
    TOMCAT(WebApplicationType.SERVLET, TomcatServletWebServerFactory.class, Mvc.class),
    JETTY(WebApplicationType.SERVLET, JettyServletWebServerFactory.class, Mvc.class),
    NETTY(WebApplicationType.REACTIVE, NettyServer.class, WebFlux.class);

    private final WebApplicationType type;
    private final Class<?> factory;
    private final Class<?> stack;

    WebServer(WebApplicationType type, Class<?> factory, Class<?> stack) {
        this.type = type;
        this.factory = factory;
        this.stack = stack;
    }

    /** It speaks HTTP/1.1, and HTTP/2 without TLS. */
    App start(Apps apps, Object... sources) {
        return apps.start(
                type,
                factory,
                stack,
                "server.http2.enabled=true",
                "spring.lifecycle.timeout-per-shutdown-phase=1h",
                sources);
    }

    @RestController
    static class Mvc {
        @GetMapping("/refused")
        Mono<SseStream> refused(HttpServletResponse response) {
            response.setStatus(403);
            return Mono.empty();
        }

        @Bean
        org.springframework.web.servlet.function.RouterFunction<?> routed() {
            return org.springframework.web.servlet.function.RouterFunctions.route()
                    .GET(
                            "/routed",
                            request -> org.springframework.web.servlet.function.ServerResponse.status(201)
                                    .header("Cache-Control", "private")
                                    .body(SseStream.of(request.param("stream").orElseThrow())))
                    .build();
        }

        @Bean
        Filter logging() {
            return (request, response, chain) -> {
                if (((HttpServletRequest) request).getRequestURI().equals("/logged")) {
                    var cached = new ContentCachingResponseWrapper((HttpServletResponse) response);
                    cached.setHeader("X-Logged", "yes");
                    chain.doFilter(request, cached);
                    cached.copyBodyToResponse();
                } else {
                    chain.doFilter(request, response);
                }
            };
        }
    }

    @RestController
    static class WebFlux {
        @GetMapping("/refused")
        Mono<SseStream> refused(@RequestParam String stream, ServerHttpResponse response) {
            response.setRawStatusCode(403);
            return stream.endsWith("/ended") ? response.setComplete().then(Mono.empty()) : Mono.empty();
        }

        @Bean
        RouterFunction<?> routed() {
            return RouterFunctions.route()
                    .GET(
                            "/routed",
                            request -> ServerResponse.status(201)
                                    .header("Cache-Control", "private")
                                    .bodyValue(SseStream.of(
                                            request.queryParam("stream").orElseThrow())))
                    .build();
        }

        @Bean
        WebFilter logging() {
            return (exchange, chain) -> {
                if (!exchange.getRequest().getPath().value().equals("/logged")) {
                    return chain.filter(exchange);
                }
                var cached = new ServerHttpResponseDecorator(exchange.getResponse()) {
                    @Override
                    public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
                        return writeWith(DataBufferUtils.join(Flux.mergeSequential(body)));
                    }
                };
                cached.beforeCommit(
                        () -> Mono.fromRunnable(() -> cached.getHeaders().set("X-Logged", "yes")));
                return chain.filter(exchange.mutate().response(cached).build());
            };
        }
    }
}

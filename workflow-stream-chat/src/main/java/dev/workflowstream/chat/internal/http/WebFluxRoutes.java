package dev.workflowstream.chat.internal.http;

import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.ReactiveResponses;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.reactive.function.server.RequestPredicates;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.reactive.result.method.RequestMappingInfo;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.util.pattern.PathPattern;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * The routes on WebFlux. They leave the event loop for threads of their own, which no agent or tool can fill. A small body
 * has come by then. A large one is read as it comes, on other threads, so that slow uploads hold up no usual request.
 */
public final class WebFluxRoutes implements AutoCloseable {

    private static final ContextSnapshotFactory SNAPSHOTS =
            ContextSnapshotFactory.builder().build();

    private static final String SECURITY_CONTEXT = "org.springframework.security.core.context.SecurityContext";
    private static final int THREADS = 100;
    private static final int BUFFERS_AHEAD = 4;

    private final ChatRoutes routes;
    private final ReactiveResponses responses;
    private final Duration slowClient;
    private final Scheduler usual = threads("workflow-stream-chat");
    private final Scheduler uploads = threads("workflow-stream-chat-upload");

    public WebFluxRoutes(ChatRoutes routes, ReactiveResponses responses, Duration slowClient) {
        this.routes = routes;
        this.responses = responses;
        this.slowClient = slowClient;
    }

    public RouterFunction<ServerResponse> router(BeanFactory beans) {
        // Asked for late, since the mappings are made after the routes.
        SingletonSupplier<List<RequestMappingInfo>> apps =
                SingletonSupplier.of(() -> beans.getBeanProvider(RequestMappingHandlerMapping.class).stream()
                        .flatMap(mappings -> mappings.getHandlerMethods().keySet().stream())
                        .flatMap(info -> info.getPatternsCondition().getPatterns().stream()
                                .map(PathPattern::getPatternString)
                                .filter(pattern -> AppRoutes.isAmong(routes.all(), pattern))
                                .map(pattern -> info.mutate().paths(pattern).build()))
                        .toList());
        RouterFunctions.Builder router = RouterFunctions.route();
        for (Route route : routes.all()) {
            router.route(
                    RequestPredicates.method(route.method())
                            .and(RequestPredicates.path(route.path()))
                            .and(request -> apps.obtain().stream()
                                    .allMatch(info -> info.getMatchingCondition(request.exchange()) == null)),
                    request -> ServerResponse.ok()
                            .build((exchange, context) -> Mono.using(
                                    routes::newLease,
                                    lease -> plan(route, request, lease)
                                            .flatMap(plan -> responses.deliver(plan, exchange)))));
        }
        return router.build();
    }

    @Override
    public void close() {
        usual.dispose();
        uploads.dispose();
    }

    private Mono<Plan> plan(Route route, ServerRequest request, Room.Lease lease) {
        Flux<DataBuffer> buffers = request.exchange().getRequest().getBody();
        long length = request.headers().contentLength().orElse(Long.MAX_VALUE);
        boolean large = route.hasBody() && length > RequestBody.SMALL;
        Mono<InputStream> body = large
                ? Mono.fromSupplier(
                        () -> DataBufferUtils.subscriberInputStream(buffers.timeout(slowClient), BUFFERS_AHEAD))
                : route.hasBody() ? DataBufferUtils.join(buffers).map(all -> all.asInputStream(true)) : Mono.empty();
        return request.principal()
                .singleOptional()
                .flatMap(principal -> body.defaultIfEmpty(InputStream.nullInputStream())
                        .flatMap(in -> Mono.deferContextual(context -> {
                            HttpHeaders headers = request.headers().asHttpHeaders();
                            Call call = new Call(
                                    request.pathVariables(),
                                    request::queryParam,
                                    headers,
                                    principal.orElse(null),
                                    request.requestPath().contextPath().value(),
                                    new RequestBody(in, headers, lease),
                                    context,
                                    lease);
                            return planToTheEnd(route, call, in, large ? uploads : usual);
                        })))
                .transformDeferredContextual(WebFluxRoutes::withBlockingSecurity);
    }

    /**
     * Spring Security keeps a reactive request's context as a {@code Mono}, under its class. Under the class's name it
     * reaches {@code SecurityContextHolder}, where blocking code such as a tool looks for it.
     */
    private static Mono<Plan> withBlockingSecurity(Mono<Plan> plan, ContextView context) {
        return Flux.fromStream(context.stream())
                .filter(entry -> entry.getKey() instanceof Class<?> type
                        && type.getName().equals(SECURITY_CONTEXT))
                .next()
                .flatMap(entry -> ((Mono<?>) entry.getValue()).map(security -> Context.of(SECURITY_CONTEXT, security)))
                .defaultIfEmpty(Context.empty())
                .flatMap(plan::contextWrite);
    }

    /** A client that leaves must not interrupt the thread, which may be between storing a question and answering it. */
    private Mono<Plan> planToTheEnd(Route route, Call call, InputStream body, Scheduler threads) {
        return Mono.fromFuture(CompletableFuture.supplyAsync(() -> plan(route, call, body), threads::schedule), true);
    }

    /** The access rule and the agent find the request's security context and trace on their thread. */
    private Plan plan(Route route, Call call, InputStream body) {
        try (body;
                ContextSnapshot.Scope unused = SNAPSHOTS.setThreadLocalsFrom(call.context())) {
            return routes.plan(route, call);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Scheduler threads(String name) {
        return Schedulers.newBoundedElastic(THREADS, Integer.MAX_VALUE, name, 60, true);
    }
}

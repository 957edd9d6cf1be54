package dev.workflowstream.chat.internal.http;

import dev.workflowstream.web.spi.Plan;
import dev.workflowstream.web.spi.ReactiveResponses;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import java.util.concurrent.CompletableFuture;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.web.reactive.function.server.RequestPredicates;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The routes on WebFlux. They leave the event loop once the body has come. */
public final class WebFluxRoutes {

    private static final ContextSnapshotFactory SNAPSHOTS =
            ContextSnapshotFactory.builder().build();

    private WebFluxRoutes() {}

    public static RouterFunction<ServerResponse> of(ChatRoutes routes, ReactiveResponses responses) {
        RouterFunctions.Builder router = RouterFunctions.route();
        for (ChatRoutes.Route route : routes.all()) {
            router.route(
                    RequestPredicates.method(route.method()).and(RequestPredicates.path(route.path())),
                    request -> toCall(request, routes.newUpload())
                            .flatMap(call -> planToTheEnd(route, call))
                            .flatMap(plan -> ServerResponse.ok()
                                    .build((exchange, context) -> responses.deliver(plan, exchange))));
        }
        return router.build();
    }

    /** A client that leaves must not interrupt the thread, which may be between storing a question and answering it. */
    private static Mono<Plan> planToTheEnd(ChatRoutes.Route route, Call call) {
        return Mono.fromFuture(
                CompletableFuture.supplyAsync(() -> plan(route, call), Schedulers.boundedElastic()::schedule), true);
    }

    /** The access rule and the agent find the request's security context and trace on their thread. */
    private static Plan plan(ChatRoutes.Route route, Call call) {
        try (ContextSnapshot.Scope unused = SNAPSHOTS.setThreadLocalsFrom(call.context())) {
            return route.plan(call);
        }
    }

    private static Mono<Call> toCall(ServerRequest request, Upload upload) {
        return request.exchange()
                .getRequest()
                .getBody()
                .map(buffer -> add(buffer, upload))
                .takeWhile(readOn -> readOn)
                .then(request.principal().singleOptional())
                .flatMap(principal -> Mono.deferContextual(context -> Mono.just(new Call(
                        request.pathVariables(),
                        request::queryParam,
                        request.headers().asHttpHeaders(),
                        principal.orElse(null),
                        upload,
                        context))));
    }

    private static boolean add(DataBuffer buffer, Upload upload) {
        byte[] bytes = new byte[buffer.readableByteCount()];
        buffer.read(bytes);
        DataBufferUtils.release(buffer);
        return upload.add(bytes, bytes.length);
    }
}

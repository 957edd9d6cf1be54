package dev.workflowstream.chat.internal.http;

import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.ServletResponses;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.function.RequestPredicates;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import reactor.util.context.Context;

/** The routes on Spring MVC. */
public final class MvcRoutes {

    private MvcRoutes() {}

    public static RouterFunction<ServerResponse> of(ChatRoutes routes, ServletResponses responses, BeanFactory beans) {
        // Asked for late, since the mappings are made after the routes.
        SingletonSupplier<List<RequestMappingInfo>> apps =
                SingletonSupplier.of(() -> beans.getBeanProvider(RequestMappingHandlerMapping.class).stream()
                        .flatMap(mappings -> mappings.getHandlerMethods().keySet().stream())
                        .flatMap(info -> info.getPatternValues().stream()
                                .filter(pattern -> AppRoutes.isAmong(routes.all(), pattern))
                                .map(pattern -> info.mutate().paths(pattern).build()))
                        .toList());
        RouterFunctions.Builder router = RouterFunctions.route();
        for (Route route : routes.all()) {
            router.route(
                    RequestPredicates.method(route.method())
                            .and(RequestPredicates.path(route.path()))
                            .and(request -> apps.obtain().stream()
                                    .allMatch(info -> info.getMatchingCondition(request.servletRequest()) == null)),
                    request -> {
                        Room.Lease lease = routes.newLease();
                        try {
                            return respond(routes.plan(route, toCall(request, lease)), lease, responses);
                        } catch (IOException | RuntimeException | Error e) {
                            lease.close();
                            throw e;
                        }
                    });
        }
        return router.build();
    }

    private static ServerResponse respond(Plan plan, Room.Lease lease, ServletResponses responses) {
        return ServerResponse.ok().build((request, response) -> {
            try {
                responses.deliver(CompletableFuture.completedFuture(plan), request, response);
                return null;
            } finally {
                if (request.isAsyncStarted()) {
                    request.getAsyncContext().addListener(new Closing(lease));
                } else {
                    lease.close();
                }
            }
        });
    }

    private static Call toCall(ServerRequest request, Room.Lease lease) throws IOException {
        HttpHeaders headers = HttpHeaders.copyOf(request.headers().asHttpHeaders());
        // Spring adds the server's charset to it, which says nothing of a file.
        Optional.ofNullable(request.servletRequest().getHeader(HttpHeaders.CONTENT_TYPE))
                .ifPresent(type -> headers.set(HttpHeaders.CONTENT_TYPE, type));
        return new Call(
                request.pathVariables(),
                request::param,
                headers,
                request.principal().orElse(null),
                request.requestPath().contextPath().value(),
                new RequestBody(request.servletRequest().getInputStream(), headers, lease),
                Context.empty(),
                lease);
    }

    /** A container completes every response, also after an error. */
    private record Closing(Room.Lease lease) implements AsyncListener {

        @Override
        public void onComplete(AsyncEvent event) {
            lease.close();
        }

        @Override
        public void onError(AsyncEvent event) {}

        @Override
        public void onTimeout(AsyncEvent event) {}

        @Override
        public void onStartAsync(AsyncEvent event) {}
    }
}

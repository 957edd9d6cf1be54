package dev.workflowstream.chat.internal.http;

import dev.workflowstream.web.spi.Plan;
import dev.workflowstream.web.spi.ServletResponses;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import org.springframework.web.servlet.function.RequestPredicates;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;
import reactor.util.context.Context;

/** The routes on Spring MVC. */
public final class MvcRoutes {

    private MvcRoutes() {}

    public static RouterFunction<ServerResponse> of(ChatRoutes routes, ServletResponses responses) {
        RouterFunctions.Builder router = RouterFunctions.route();
        for (ChatRoutes.Route route : routes.all()) {
            router.route(
                    RequestPredicates.method(route.method()).and(RequestPredicates.path(route.path())), request -> {
                        Plan plan = route.plan(toCall(request, routes.newUpload()));
                        return ServerResponse.ok().build((servletRequest, servletResponse) -> {
                            responses.deliver(CompletableFuture.completedFuture(plan), servletRequest, servletResponse);
                            return null;
                        });
                    });
        }
        return router.build();
    }

    private static Call toCall(ServerRequest request, Upload upload) throws IOException {
        InputStream body = request.servletRequest().getInputStream();
        byte[] buffer = new byte[8192];
        int length;
        do {
            length = body.read(buffer);
        } while (length >= 0 && upload.add(buffer, length));
        return new Call(
                request.pathVariables(),
                request::param,
                request.headers().asHttpHeaders(),
                request.principal().orElse(null),
                upload,
                Context.empty());
    }
}

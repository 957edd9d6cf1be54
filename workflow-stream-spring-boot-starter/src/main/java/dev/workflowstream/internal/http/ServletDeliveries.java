package dev.workflowstream.internal.http;

import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.ServletResponses;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.springframework.http.HttpMethod;
import org.springframework.web.filter.ShallowEtagHeaderFilter;

/** Starts each delivery on a servlet container, without a thread of its own wherever the request allows that. */
public final class ServletDeliveries implements ServletResponses {

    private final DeliveryRegistry deliveries;
    private final Predicate<HttpServletRequest> mayGoAsync;

    public ServletDeliveries(DeliveryRegistry deliveries, Predicate<HttpServletRequest> mayGoAsync) {
        this.deliveries = deliveries;
        this.mayGoAsync = mayGoAsync;
    }

    @Override
    public void deliver(CompletableFuture<Plan> plan, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        ShallowEtagHeaderFilter.disableContentCaching(request);
        DirectResponse direct = DirectResponse.of(response);
        boolean headOnly = HttpMethod.HEAD.matches(request.getMethod());
        // Over HTTP/2, Tomcat ends a HEAD response before its headers if it has a write listener.
        if (mayGoAsync.test(request) && !headOnly) {
            direct.guard();
            new ServletTransport(deliveries, plan, request.startAsync(request, direct.response()), direct).listen();
        } else {
            new BlockingTransport(deliveries, plan, direct, headOnly).run();
        }
    }
}

package dev.workflowstream.internal.http;

import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.ReactiveResponses;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.HttpMethod;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Starts another module's deliveries on WebFlux. */
public final class ReactiveDeliveries implements ReactiveResponses {

    private final DeliveryRegistry deliveries;

    public ReactiveDeliveries(DeliveryRegistry deliveries) {
        this.deliveries = deliveries;
    }

    @Override
    public Mono<Void> deliver(Plan plan, ServerWebExchange exchange) {
        boolean headOnly = exchange.getRequest().getMethod().equals(HttpMethod.HEAD);
        return ReactiveTransport.deliver(
                deliveries, CompletableFuture.completedFuture(plan), exchange.getResponse(), headOnly);
    }
}

package dev.workflowstream.internal.http;

import org.springframework.core.Ordered;
import org.springframework.http.HttpEntity;
import org.springframework.http.ResponseEntity;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.reactive.HandlerResultHandler;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Serves what a WebFlux controller returns, at once or in a {@code Mono}. */
public final class WebFluxHandler implements HandlerResultHandler, Ordered {

    private final Deliveries deliveries;

    public WebFluxHandler(Deliveries deliveries) {
        this.deliveries = deliveries;
    }

    /** Before the handlers of entities and bodies. */
    @Override
    public int getOrder() {
        return -1;
    }

    @Override
    public boolean supports(HandlerResult result) {
        return Returned.of(result.getReturnValue()) != null
                || (result.getReturnValue() instanceof Mono
                        && (Returned.isDeclaredBy(result.getReturnType().getGeneric())
                                || Returned.isDeclaredBy(result.getReturnType())));
    }

    @Override
    public Mono<Void> handleResult(ServerWebExchange exchange, HandlerResult result) {
        Mono<?> value =
                result.getReturnValue() instanceof Mono<?> later ? later : Mono.justOrEmpty(result.getReturnValue());
        return value.flatMap(each -> serve(exchange, each));
    }

    private Mono<Void> serve(ServerWebExchange exchange, Object value) {
        if (value instanceof HttpEntity<?> entity) {
            exchange.getResponse().getHeaders().addAll(entity.getHeaders());
        }
        Returned returned = Returned.of(value);
        if (returned == null) {
            // An entity without a body, such as a 403 or a 404.
            exchange.getResponse().setStatusCode(((ResponseEntity<?>) value).getStatusCode());
            return Mono.empty();
        }
        ServerHttpRequest request = exchange.getRequest();
        return ReactiveTransport.deliver(
                deliveries,
                deliveries.plan(
                        returned.response(),
                        request.getHeaders().getFirst("Last-Event-ID"),
                        request.getQueryParams().getFirst("startIndex")),
                exchange);
    }
}

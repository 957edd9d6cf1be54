package dev.workflowstream.internal.http;

import dev.workflowstream.web.StreamResponse;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.Ordered;
import org.springframework.core.ReactiveAdapter;
import org.springframework.http.HttpEntity;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.reactive.HandlerResultHandler;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Serves what a WebFlux controller returns, at once or in a {@code Mono}, a future or the like. */
public final class WebFluxHandler implements HandlerResultHandler, Ordered {

    private final WebFluxWriter writer;
    private final ObjectProvider<HandlerResultHandler> handlers;

    public WebFluxHandler(WebFluxWriter writer, ObjectProvider<HandlerResultHandler> handlers) {
        this.handlers = handlers;
        this.writer = writer;
    }

    /** Before the handlers of entities and bodies. */
    @Override
    public int getOrder() {
        return -1;
    }

    @Override
    public boolean supports(HandlerResult result) {
        return Returned.holdsStream(result.getReturnValue())
                || Returned.isDeclaredBy(result.getReturnType())
                || untyped(result) != null;
    }

    @Override
    public Mono<Void> handleResult(ServerWebExchange exchange, HandlerResult result) {
        Mono<?> untyped = untyped(result);
        if (untyped != null) {
            return untyped.singleOptional()
                    .flatMap(value -> Returned.holdsStream(value)
                            ? writer.serve(Returned.of(value), exchange.getRequest(), exchange.getResponse())
                            : passOn(exchange, result, Mono.justOrEmpty(value)));
        }
        return awaited(result.getReturnValue()).map(Returned::of).flatMap(returned -> {
            if (returned.content() == null || returned.content() instanceof StreamResponse) {
                return writer.serve(returned, exchange.getRequest(), exchange.getResponse());
            }
            // ResponseEntity.of(problem) fits any declared type.
            Object entity = new ResponseEntity<>(
                    returned.content(),
                    returned.headers(),
                    Objects.requireNonNullElse(returned.status(), HttpStatus.OK));
            return passOn(exchange, result, result.getReturnValue() instanceof HttpEntity ? entity : Mono.just(entity));
        });
    }

    /** A {@code Mono<Object>}, {@code Mono<ResponseEntity<?>>} or the like, of which only the value can tell. */
    private @Nullable Mono<?> untyped(HandlerResult result) {
        ReactiveAdapter adapter = Returned.laterValue(result.getReturnType().toClass());
        return adapter == null || adapter.isNoValue() || Returned.innermost(result.getReturnType()) != Object.class
                ? null
                : Mono.from(adapter.toPublisher(result.getReturnValue()));
    }

    /** Leaves a value that is no stream to the handler that would have had it. */
    private Mono<Void> passOn(ServerWebExchange exchange, HandlerResult result, Object value) {
        HandlerResult known =
                new HandlerResult(result.getHandler(), value, result.getReturnTypeSource(), result.getBindingContext());
        return handlers.orderedStream()
                .filter(handler -> !(handler instanceof WebFluxHandler) && handler.supports(known))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No HandlerResultHandler for " + known.getReturnType()))
                .handleResult(exchange, known);
    }

    /** The same value once it has come, also where it is an entity whose body comes later. */
    private Mono<Object> awaited(@Nullable Object value) {
        if (value instanceof ResponseEntity<?> entity) {
            return awaited(entity.getBody())
                    .map(body -> new ResponseEntity<>(body, entity.getHeaders(), entity.getStatusCode()));
        }
        ReactiveAdapter adapter = value == null ? null : Returned.laterValue(value.getClass());
        return adapter == null
                ? Mono.just(Optional.ofNullable(value))
                : Mono.from(adapter.toPublisher(value)).flatMap(this::awaited).defaultIfEmpty(Optional.empty());
    }
}

package dev.workflowstream.internal.http;

import dev.workflowstream.web.StreamResponse;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.http.HttpEntity;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.reactive.HandlerResultHandler;
import org.springframework.web.reactive.result.method.annotation.ResponseEntityResultHandler;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Serves what a WebFlux controller returns, at once or in a {@code Mono}, a future or the like. */
public final class WebFluxHandler implements HandlerResultHandler, Ordered {

    private final WebFluxWriter writer;
    private final Supplier<ResponseEntityResultHandler> entities;
    private final ReactiveAdapterRegistry adapters = ReactiveAdapterRegistry.getSharedInstance();

    public WebFluxHandler(WebFluxWriter writer, Supplier<ResponseEntityResultHandler> entities) {
        this.entities = entities;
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
                || Returned.isDeclaredBy(result.getReturnType(), type -> laterValue(type) != null);
    }

    @Override
    public Mono<Void> handleResult(ServerWebExchange exchange, HandlerResult result) {
        return awaited(result.getReturnValue()).map(Returned::of).flatMap(returned -> {
            if (returned.content() == null || returned.content() instanceof StreamResponse) {
                return writer.serve(returned, exchange.getRequest(), exchange.getResponse());
            }
            // ResponseEntity.of(problem) fits any declared type.
            Object entity = new ResponseEntity<>(
                    returned.content(),
                    returned.headers(),
                    Objects.requireNonNullElse(returned.status(), HttpStatus.OK));
            Object asDeclared = result.getReturnValue() instanceof HttpEntity ? entity : Mono.just(entity);
            return entities.get()
                    .handleResult(
                            exchange, new HandlerResult(result.getHandler(), asDeclared, result.getReturnTypeSource()));
        });
    }

    /** The same value once it has come, also where it is an entity whose body comes later. */
    private Mono<Object> awaited(@Nullable Object value) {
        if (value instanceof ResponseEntity<?> entity) {
            return awaited(entity.getBody())
                    .map(body -> new ResponseEntity<>(body, entity.getHeaders(), entity.getStatusCode()));
        }
        ReactiveAdapter adapter = value == null ? null : laterValue(value.getClass());
        return adapter == null
                ? Mono.just(Optional.ofNullable(value))
                : Mono.from(adapter.toPublisher(value)).flatMap(this::awaited).defaultIfEmpty(Optional.empty());
    }

    private @Nullable ReactiveAdapter laterValue(Class<?> type) {
        ReactiveAdapter adapter = adapters.getAdapter(type);
        return adapter == null || adapter.isMultiValue() ? null : adapter;
    }
}

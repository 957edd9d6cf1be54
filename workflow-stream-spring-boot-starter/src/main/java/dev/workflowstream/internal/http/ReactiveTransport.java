package dev.workflowstream.internal.http;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.server.reactive.HttpHeadResponseDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.SignalType;

/**
 * A response on WebFlux. Servers ask for many buffers ahead, so each slice is a publisher of its own, which is
 * subscribed only when the one before has been written: a stalled client holds one slice.
 */
final class ReactiveTransport implements Transport {

    private static final boolean NETTY = ClassUtils.isPresent(
            "reactor.netty.http.server.HttpServerResponse", ReactiveTransport.class.getClassLoader());

    private final ServerHttpResponse response;
    private final Delivery delivery;
    private final Supplier<Duration> patience;
    private final CompletableFuture<Boolean> headSet = new CompletableFuture<>();
    private final CompletableFuture<Void> aborted = new CompletableFuture<>();
    private final AtomicReference<@Nullable MonoSink<DataBuffer>> slot = new AtomicReference<>();
    private volatile boolean completed;
    private volatile boolean dropped;

    private ReactiveTransport(
            DeliveryRegistry deliveries, CompletableFuture<Plan> plan, ServerHttpResponse response, boolean headOnly) {
        this.response = response;
        this.patience = deliveries::patience;
        this.delivery = new Delivery(deliveries, plan, this, headOnly);
    }

    static Mono<Void> deliver(
            DeliveryRegistry deliveries, CompletableFuture<Plan> plan, ServerHttpResponse response, boolean headOnly) {
        return Mono.defer(() -> new ReactiveTransport(deliveries, plan, undecorated(response), headOnly).run());
    }

    /** A decorator that logs or caches would wait for the end of the body. Actions before the commit still run. */
    private static ServerHttpResponse undecorated(ServerHttpResponse response) {
        return response instanceof ServerHttpResponseDecorator decorator
                        && !(response instanceof HttpHeadResponseDecorator)
                ? undecorated(decorator.getDelegate())
                : response;
    }

    private Mono<Void> run() {
        Mono<DataBuffer> slice = Mono.create(sink -> {
            slot.set(sink);
            if (completed) {
                sink.success();
            } else {
                delivery.pump();
            }
        });
        AtomicBoolean subscribed = new AtomicBoolean();
        Flux<Mono<DataBuffer>> slices = Mono.just(slice)
                .repeat(() -> !completed)
                .doOnSubscribe(subscription -> subscribed.set(true))
                .doFinally(signal -> delivery.disconnect());
        Mono<Void> written = Mono.fromFuture(headSet)
                .flatMap(set -> response.writeAndFlushWith(slices))
                .onErrorComplete(error -> dropped);
        delivery.start();
        return Mono.firstWithSignal(written, Mono.fromFuture(aborted)).doFinally(signal -> {
            // WebTestClient's mock server reports the body as written, and reads it afterwards.
            if (signal != SignalType.ON_COMPLETE || !subscribed.get()) {
                delivery.disconnect();
            }
        });
    }

    @Override
    public void head(Reply reply) {
        response.setStatusCode(reply.status());
        response.getHeaders().putAll(reply.headers());
        headSet.complete(true);
    }

    @Override
    public boolean isReady() {
        return slot.get() != null;
    }

    @Override
    public int sliceSize() {
        return 32 * 1024;
    }

    @Override
    public void write(Frames frames) {
        requireNonNull(slot.getAndSet(null))
                .success(response.bufferFactory().wrap(Arrays.copyOf(frames.array(), frames.size())));
    }

    /** Every slice is flushed. */
    @Override
    public void flush() {}

    @Override
    public void complete() {
        if (NETTY) {
            NettyConnections.dropUnlessSentWithin(patience.get(), response);
        }
        completed = true;
        requireNonNull(slot.getAndSet(null)).success();
    }

    @Override
    public void abort() {
        // The write that then fails is no news, and WebFlux would log it as an error.
        dropped = NETTY;
        if (!NETTY || !NettyConnections.drop(response)) {
            aborted.completeExceptionally(new IOException("The response was cut short"));
        }
    }
}

package dev.workflowstream.internal.http;

import dev.workflowstream.web.StreamResponse;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.ResolvableType;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ReactiveHttpOutputMessage;
import org.springframework.http.codec.HttpMessageWriter;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Serves a stream on WebFlux. As a message writer it gets the bodies of router functions. */
public final class WebFluxWriter implements HttpMessageWriter<StreamResponse> {

    private final DeliveryRegistry deliveries;

    public WebFluxWriter(DeliveryRegistry deliveries) {
        this.deliveries = deliveries;
    }

    /** Keeps the status and the headers that the response has, unless the controller has given others. */
    Mono<Void> serve(Returned returned, ServerHttpRequest request, ServerHttpResponse response) {
        if (returned.content() == null && response.isCommitted()) {
            return Mono.empty();
        }
        returned.requireAnswer(Objects.requireNonNullElse(response.getStatusCode(), HttpStatus.OK));
        HttpHeaders headers = response.getHeaders();
        headers.addAll(returned.headers());
        if (returned.status() != null) {
            response.setStatusCode(returned.status());
        }
        if (!(returned.content() instanceof StreamResponse stream)) {
            return Mono.empty();
        }
        AskedPosition asked = AskedPosition.of(request.getHeaders()::getFirst, request.getQueryParams()::getFirst);
        ChosenHead head = ChosenHead.of(
                Objects.requireNonNullElse(response.getStatusCode(), HttpStatus.OK),
                headers.getFirst(HttpHeaders.CONTENT_TYPE),
                headers::getOrEmpty);
        boolean headOnly = request.getMethod().equals(HttpMethod.HEAD);
        return ReactiveTransport.deliver(
                deliveries, deliveries.plan(stream, asked, head, headOnly), response, headOnly);
    }

    @Override
    public boolean canWrite(ResolvableType type, @Nullable MediaType mediaType) {
        return StreamResponse.class.isAssignableFrom(type.toClass());
    }

    @Override
    public Mono<Void> write(
            Publisher<? extends StreamResponse> body,
            ResolvableType actualType,
            ResolvableType elementType,
            @Nullable MediaType mediaType,
            ServerHttpRequest request,
            ServerHttpResponse response,
            Map<String, Object> hints) {
        return Flux.from(body)
                .singleOrEmpty()
                .singleOptional()
                .flatMap(stream -> serve(Returned.of(stream), request, response));
    }

    @Override
    public Mono<Void> write(
            Publisher<? extends StreamResponse> body,
            ResolvableType elementType,
            @Nullable MediaType mediaType,
            ReactiveHttpOutputMessage message,
            Map<String, Object> hints) {
        return Mono.error(new IllegalStateException("A stream must be the whole body of a server's response"));
    }

    @Override
    public List<MediaType> getWritableMediaTypes() {
        return List.of(MediaType.TEXT_EVENT_STREAM);
    }
}

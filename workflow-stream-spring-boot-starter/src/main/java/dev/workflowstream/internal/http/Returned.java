package dev.workflowstream.internal.http;

import dev.workflowstream.web.StreamResponse;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.http.HttpEntity;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ResponseEntity;
import org.springframework.web.server.ResponseStatusException;

/**
 * A controller's {@link StreamResponse}, and what the entities around it say.
 *
 * @param content a stream, another body such as a problem, or null
 * @param status null if no entity has one
 */
record Returned(@Nullable Object content, @Nullable HttpStatusCode status, HttpHeaders headers) {

    /** Looks into entities and optionals. */
    static Returned of(@Nullable Object value) {
        HttpHeaders headers = new HttpHeaders();
        HttpStatusCode status = null;
        for (; isWrapper(value); value = contentOf(value)) {
            if (value instanceof HttpEntity<?> entity) {
                headers.addAll(entity.getHeaders());
            }
            if (value instanceof ResponseEntity<?> entity) {
                status = entity.getStatusCode();
            }
        }
        return new Returned(value, status, headers);
    }

    /** Asked of every controller's value, so it makes nothing. */
    static boolean holdsStream(@Nullable Object value) {
        return isWrapper(value) ? holdsStream(contentOf(value)) : value instanceof StreamResponse;
    }

    /** Whether a declared type is a stream inside any number of entities, optionals and later values. */
    static boolean isDeclaredBy(ResolvableType type) {
        return StreamResponse.class.isAssignableFrom(innermost(type));
    }

    /** What a declared type has inside its entities, optionals and later values. */
    static Class<?> innermost(ResolvableType type) {
        Class<?> raw = type.toClass();
        return (raw == Optional.class || HttpEntity.class.isAssignableFrom(raw) || laterValue(raw) != null)
                ? innermost(type.getGeneric())
                : raw;
    }

    /** The adapter of a {@code Mono}, a future or the like, and null for any other type. */
    static @Nullable ReactiveAdapter laterValue(Class<?> type) {
        ReactiveAdapter adapter = ReactiveAdapterRegistry.getSharedInstance().getAdapter(type);
        return adapter == null || adapter.isMultiValue() ? null : adapter;
    }

    /** Says that there is no stream, unless a status has said why. An empty 200 would pass for an empty stream. */
    void requireAnswer(HttpStatusCode ofResponse) {
        if (content == null && (status == null ? ofResponse : status).isSameCodeAs(HttpStatus.OK)) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no such stream.");
        }
    }

    private static boolean isWrapper(@Nullable Object value) {
        return value instanceof HttpEntity || value instanceof Optional;
    }

    private static @Nullable Object contentOf(@Nullable Object wrapper) {
        return wrapper instanceof Optional<?> optional
                ? optional.orElse(null)
                : wrapper instanceof HttpEntity<?> entity ? entity.getBody() : null;
    }
}

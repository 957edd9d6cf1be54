package dev.workflowstream.internal.http;

import dev.workflowstream.web.StreamResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.http.HttpEntity;
import org.springframework.http.HttpHeaders;

/** A controller's {@link StreamResponse}, and the headers of the entity around it if there is one. */
record Returned(StreamResponse response, HttpHeaders headers) {

    /** Null for any other value. */
    static @Nullable Returned of(@Nullable Object value) {
        if (value instanceof HttpEntity<?> entity && entity.getBody() instanceof StreamResponse response) {
            return new Returned(response, entity.getHeaders());
        }
        return value instanceof StreamResponse response ? new Returned(response, HttpHeaders.EMPTY) : null;
    }

    /** Whether values of a declared type are served here. */
    static boolean isDeclaredBy(ResolvableType type) {
        return StreamResponse.class.isAssignableFrom(
                (HttpEntity.class.isAssignableFrom(type.toClass()) ? type.getGeneric() : type).toClass());
    }
}

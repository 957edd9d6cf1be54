package dev.workflowstream.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.workflowstream.spi.web.Reply;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;

/** The status and headers that the app has set, as far as the head of an event stream would overwrite them. */
record ChosenHead(HttpStatusCode status, Map<String, String> headers) {

    private static final ChosenHead NOTHING = new ChosenHead(HttpStatus.OK, Map.of());
    private static final String NO_TRANSFORM = "no-transform";

    /** {@code set} gives the values that the response has for a header. */
    static ChosenHead of(
            HttpStatusCode status, @Nullable String contentType, Function<String, Collection<String>> set) {
        Map<String, String> headers = new HashMap<>();
        if (StringUtils.startsWithIgnoreCase(contentType, MediaType.TEXT_EVENT_STREAM_VALUE)) {
            MediaType chosen = MediaType.parseMediaType(requireNonNull(contentType));
            headers.put(HttpHeaders.CONTENT_TYPE, new MediaType(chosen, UTF_8).toString());
        }
        String caching = String.join(", ", set.apply(HttpHeaders.CACHE_CONTROL));
        if (!caching.isEmpty()) {
            headers.put(
                    HttpHeaders.CACHE_CONTROL,
                    caching.contains(NO_TRANSFORM) ? caching : caching + ", " + NO_TRANSFORM);
        }
        set.apply(Reply.PROXY_BUFFERING).forEach(value -> headers.put(Reply.PROXY_BUFFERING, value));
        return status.isSameCodeAs(HttpStatus.OK) && headers.isEmpty() ? NOTHING : new ChosenHead(status, headers);
    }

    /** The head of an event stream, with the app's choices in the place of the defaults. */
    Reply events() {
        Reply defaults = Reply.events();
        defaults.headers().setAll(headers);
        return new Reply(status, defaults.headers(), defaults.body());
    }
}

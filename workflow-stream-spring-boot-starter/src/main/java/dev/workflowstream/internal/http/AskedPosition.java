package dev.workflowstream.internal.http;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Where a request asks to start. A value that it lacks or leaves empty is null. */
record AskedPosition(
        @Nullable String lastEventId,
        @Nullable String startIndex,
        @Nullable String afterStream) {

    /** The header comes first: a browser sends the newest id in it, and keeps the URL that it began with. */
    static AskedPosition of(Function<String, @Nullable String> headers, Function<String, @Nullable String> parameters) {
        String header = given(headers.apply("Last-Event-ID"));
        return new AskedPosition(
                header != null ? header : given(parameters.apply("lastEventId")),
                given(parameters.apply("startIndex")),
                given(parameters.apply("afterStream")));
    }

    private static @Nullable String given(@Nullable String value) {
        return StringUtils.hasText(value) ? value.strip() : null;
    }
}

package dev.workflowstream.internal.http;

import dev.workflowstream.spi.web.Plan;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Where a request asks to start. A value that it lacks or leaves empty is null. */
record AskedPosition(
        @Nullable String lastEventId,
        @Nullable String startIndex,
        @Nullable String afterStream) {

    static AskedPosition of(Function<String, @Nullable String> headers, Function<String, @Nullable String> parameters) {
        return new AskedPosition(
                Plan.lastEventId(headers, parameters),
                given(parameters.apply("startIndex")),
                given(parameters.apply("afterStream")));
    }

    private static @Nullable String given(@Nullable String value) {
        return StringUtils.hasText(value) ? value.strip() : null;
    }
}

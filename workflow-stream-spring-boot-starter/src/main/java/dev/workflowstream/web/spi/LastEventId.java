package dev.workflowstream.web.spi;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The id of the event that a request resumes after. */
public final class LastEventId {

    private LastEventId() {}

    /** The header comes first: a browser sends the newest id in it, and keeps the URL that it began with. */
    public static @Nullable String of(
            Function<String, @Nullable String> headers, Function<String, @Nullable String> parameters) {
        String header = headers.apply("Last-Event-ID");
        String id = StringUtils.hasText(header) ? header : parameters.apply("lastEventId");
        return StringUtils.hasText(id) ? id.strip() : null;
    }
}

package dev.workflowstream.protocol;

import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ETag;
import org.springframework.http.HttpHeaders;

/**
 * What a {@code GET} asks for.
 *
 * @param offset null for the start or the tail of whichever stream has the name
 * @param fromTail whether the offset was {@code now}
 * @param cursor the protocol's cache-busting number for the answer, which is always above the one that was sent
 * @param needsLength whether only a length can show that the answer was cut, since the server may end it by closing
 * @param byFetch whether the client follows the Fetch standard, as browsers and Node do
 */
record ReadQuery(
        @Nullable Offset offset,
        boolean fromTail,
        Live live,
        String cursor,
        List<ETag> cached,
        boolean needsLength,
        boolean byFetch) {

    enum Live {
        NO,
        LONG_POLL,
        SSE
    }

    private static final Instant CURSOR_EPOCH = Instant.parse("2024-10-09T00:00:00Z");
    private static final Duration CURSOR_INTERVAL = Duration.ofSeconds(20);
    private static final int MOST_JITTER = 180;
    private static final Pattern CURSOR = Pattern.compile("\\d{1,18}");

    static ReadQuery of(HttpServletRequest request) {
        String offset = single(request, "offset");
        Live live = live(single(request, "live"));
        Refusal.unless(offset != null || live == Live.NO, "A live read needs an offset, such as -1 or now.");
        boolean fromTail = "now".equals(offset);
        String cached = request.getHeader(HttpHeaders.IF_NONE_MATCH);
        return new ReadQuery(
                offset == null || offset.equals("-1") || fromTail ? null : Offset.parse(offset),
                fromTail,
                live,
                Long.toString(cursorAfter(single(request, "cursor"))),
                cached == null ? List.of() : ETag.parse(cached),
                closesAfterwards(request),
                request.getHeader("Sec-Fetch-Mode") != null);
    }

    /** Proxies often ask in one of these ways. Nothing is chunked in HTTP/1.0, nor by Jetty before a close. */
    private static boolean closesAfterwards(HttpServletRequest request) {
        return request.getProtocol().equals("HTTP/1.0")
                || Collections.list(request.getHeaders(HttpHeaders.CONNECTION)).stream()
                        .anyMatch(options -> options.toLowerCase(Locale.ROOT).contains("close"));
    }

    private static Live live(@Nullable String live) {
        if (live == null) {
            return Live.NO;
        }
        Refusal.unless(live.equals("sse") || live.equals("long-poll"), "live must be long-poll or sse.");
        return live.equals("sse") ? Live.SSE : Live.LONG_POLL;
    }

    private static long cursorAfter(@Nullable String sent) {
        long current = Duration.between(CURSOR_EPOCH, Instant.now()).toSeconds() / CURSOR_INTERVAL.toSeconds();
        return sent != null && CURSOR.matcher(sent).matches() && Long.parseLong(sent) >= current
                ? Long.parseLong(sent) + ThreadLocalRandom.current().nextInt(1, MOST_JITTER + 1)
                : current;
    }

    private static @Nullable String single(HttpServletRequest request, String name) {
        String[] values = request.getParameterValues(name);
        Refusal.unless(values == null || values.length == 1, name + " may be given only once.");
        return values == null ? null : values[0];
    }
}

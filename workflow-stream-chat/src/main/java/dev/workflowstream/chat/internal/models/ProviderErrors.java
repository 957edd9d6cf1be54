package dev.workflowstream.chat.internal.models;

import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage.Failure.Code;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a provider's HTTP error means for an answer. */
public final class ProviderErrors {

    /** A timeout and a conflict. */
    private static final Set<Integer> PASSING = Set.of(408, 409);

    /** A wrong key, an empty balance, a missing right, and an unknown model. */
    private static final Set<Integer> NOT_THE_PROMPTS_FAULT = Set.of(401, 402, 403, 404);

    /** A user is not kept waiting for longer. */
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

    /** Providers have no common status or code for these. */
    private static final Pattern TOO_LONG = Pattern.compile(
            "context[ _](length|window|size|limit)|(prompt|input|string) (is )?too long|too many (input )?tokens|maximum number of tokens|payload size exceeds",
            Pattern.CASE_INSENSITIVE);

    private static final Pattern FILTERED =
            Pattern.compile("content[ _](filter|policy|management policy)", Pattern.CASE_INSENSITIVE);

    private ProviderErrors() {}

    /**
     * The failure for a response, or for an error event in one whose status was 200.
     *
     * @param detail the provider's own words
     * @param retryAfter that header, if the client shows it
     * @param wasRetried whether the client has sent the request again by itself
     */
    public static AgentFailure of(
            int status, String detail, @Nullable String retryAfter, boolean wasRetried, Throwable cause) {
        String message = "The provider answered " + status + ": " + detail;
        if (status == 429 || status >= 500 || PASSING.contains(status)) {
            Code code = status == 429 ? Code.RATE_LIMITED : Code.ERROR;
            Duration wait = waitOf(retryAfter);
            return wasRetried || wait.compareTo(LONGEST_WAIT) > 0
                    ? AgentFailure.permanent(code, message, cause)
                    : AgentFailure.passing(code, wait, message, cause);
        } else if (NOT_THE_PROMPTS_FAULT.contains(status)) {
            return AgentFailure.permanent(Code.ERROR, message, cause);
        } else if (status == 413 || TOO_LONG.matcher(detail).find()) {
            return AgentFailure.permanent(Code.TOO_LONG, message, cause);
        } else if (FILTERED.matcher(detail).find()) {
            return AgentFailure.permanent(Code.FILTERED, message, cause);
        }
        return status < 400
                ? AgentFailure.passing(Code.ERROR, Duration.ZERO, message, cause)
                : AgentFailure.permanent(Code.REFUSED, message, cause);
    }

    /** The header has seconds or a date. */
    private static Duration waitOf(@Nullable String retryAfter) {
        String value = requireNonNullElse(retryAfter, "0").strip();
        try {
            long millis = value.matches("[0-9]+([.][0-9]+)?")
                    ? (long) (1000 * Double.parseDouble(value))
                    : Instant.now()
                            .until(ZonedDateTime.parse(value, DateTimeFormatter.RFC_1123_DATE_TIME), ChronoUnit.MILLIS);
            return Duration.ofMillis(Math.max(0, millis));
        } catch (DateTimeParseException malformed) {
            return Duration.ZERO;
        }
    }
}

package dev.workflowstream.protocol;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.spi.InputRules;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.util.InvalidMimeTypeException;
import org.springframework.util.MimeType;
import org.springframework.util.MimeTypeUtils;
import org.springframework.util.StringUtils;

/** What the headers of a {@code PUT} or {@code POST} say. Each method refuses a header that is malformed. */
record WriteHeaders(HttpServletRequest request) {

    static final String PRODUCER_EPOCH = "Producer-Epoch";
    static final String PRODUCER_SEQ = "Producer-Seq";

    private static final long MAX_NUMBER = (1L << 53) - 1;
    private static final Pattern NUMBER = Pattern.compile("0|[1-9]\\d{0,15}");
    private static final List<String> FORKING =
            List.of("Stream-Forked-From", "Stream-Fork-Offset", "Stream-Fork-Sub-Offset");

    boolean closes() {
        return "true".equalsIgnoreCase(request.getHeader(ResponseHeaders.CLOSED));
    }

    @Nullable
    String orderKey() {
        return request.getHeader("Stream-Seq");
    }

    Batch.@Nullable SentBy sender() {
        String id = request.getHeader("Producer-Id");
        String epoch = request.getHeader(PRODUCER_EPOCH);
        String number = request.getHeader(PRODUCER_SEQ);
        if (id != null && epoch != null && number != null) {
            return new Batch.SentBy(id, number(PRODUCER_EPOCH, epoch), number(PRODUCER_SEQ, number));
        }
        Refusal.unless(
                id == null && epoch == null && number == null,
                "Producer-Id, Producer-Epoch and Producer-Seq go together.");
        return null;
    }

    /** Empty if there is none. HTTP allows tabs around its parameters. */
    String contentType() {
        return Objects.toString(request.getContentType(), "").replace('\t', ' ');
    }

    StreamOptions options() {
        Refusal.unless(
                FORKING.stream().allMatch(name -> request.getHeader(name) == null),
                "This server does not support forks.");
        String type = contentType();
        String ttl = request.getHeader(ResponseHeaders.TTL);
        String expiry = request.getHeader(ResponseHeaders.EXPIRES_AT);
        Refusal.unless(ttl == null || expiry == null, "A stream has Stream-TTL or Stream-Expires-At, not both.");
        StreamOptions options = StringUtils.hasText(type) ? StreamOptions.of(type) : StreamOptions.binary();
        if (ttl != null) {
            return options.expiringWhenIdle(Duration.ofSeconds(number(ResponseHeaders.TTL, ttl)));
        }
        try {
            return expiry == null
                    ? options
                    : options.expiringAt(OffsetDateTime.parse(expiry).toInstant());
        } catch (DateTimeParseException e) {
            throw new Refusal(
                    HttpStatus.BAD_REQUEST,
                    "Stream-Expires-At must be an RFC 3339 time, such as 2030-01-31T12:00:00Z.");
        }
    }

    /** Parses the type of a body, and refuses one that could not be stored as it was sent. */
    MimeType storable(String mediaType) {
        MimeType type;
        try {
            type = MimeTypeUtils.parseMimeType(mediaType);
        } catch (InvalidMimeTypeException e) {
            throw new Refusal(
                    HttpStatus.BAD_REQUEST,
                    "Content-Type must be a media type, such as text/plain, and any charset a known one.");
        }
        String coding = request.getHeader(HttpHeaders.CONTENT_ENCODING);
        if (coding != null && !coding.equalsIgnoreCase("identity")) {
            throw unsupported("Content-Encoding is not supported. Send the body as it is.");
        }
        if (isForm(mediaType)) {
            throw formRefusal();
        }
        if (Mode.isJson(type) && !InputRules.isUtf8(type)) {
            throw unsupported("JSON must be UTF-8.");
        }
        return type;
    }

    /** The container and Spring may take a form apart before any handler runs. */
    static boolean isForm(@Nullable String mediaType) {
        return StringUtils.startsWithIgnoreCase(mediaType, "multipart/")
                || StringUtils.startsWithIgnoreCase(mediaType, MediaType.APPLICATION_FORM_URLENCODED_VALUE);
    }

    static Refusal formRefusal() {
        return unsupported("A stream cannot hold a form. Set Content-Type to the stream's, such as text/plain.");
    }

    private static Refusal unsupported(String detail) {
        return new Refusal(HttpStatus.UNSUPPORTED_MEDIA_TYPE, detail);
    }

    private static long number(String header, String value) {
        Refusal.unless(
                NUMBER.matcher(value).matches() && Long.parseLong(value) <= MAX_NUMBER,
                header + " must be a whole number below 2^53, without a sign or leading zeros.");
        return Long.parseLong(value);
    }
}

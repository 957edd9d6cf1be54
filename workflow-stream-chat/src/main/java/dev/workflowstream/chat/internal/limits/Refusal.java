package dev.workflowstream.chat.internal.limits;

import static java.util.Objects.requireNonNullElse;

import java.util.concurrent.ThreadLocalRandom;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** A request that changes nothing. The message is for the client. */
public final class Refusal extends RuntimeException {

    private static final long serialVersionUID = 1;

    private final HttpStatus status;

    private final HttpHeaders headers = new HttpHeaders();

    public Refusal(HttpStatus status, String detail) {
        super(detail, null, false, false);
        this.status = status;
    }

    /** The app's own refusal. */
    public static Refusal of(ResponseStatusException thrown) {
        HttpStatus status =
                requireNonNullElse(HttpStatus.resolve(thrown.getStatusCode().value()), HttpStatus.FORBIDDEN);
        Refusal refusal = new Refusal(status, requireNonNullElse(thrown.getReason(), status.getReasonPhrase()));
        refusal.headers.addAll(thrown.getHeaders());
        return refusal;
    }

    public static Refusal malformed(String detail) {
        return new Refusal(HttpStatus.BAD_REQUEST, detail);
    }

    public static Refusal conflict(String detail) {
        return new Refusal(HttpStatus.CONFLICT, detail);
    }

    public static Refusal notFound(String detail) {
        return new Refusal(HttpStatus.NOT_FOUND, detail);
    }

    public static Refusal tooLarge(String detail) {
        return new Refusal(HttpStatus.CONTENT_TOO_LARGE, detail);
    }

    /** Each refusal costs the node something too, so its clients come back slowly, and not all at once. */
    public static Refusal overloaded() {
        Refusal refusal = new Refusal(HttpStatus.SERVICE_UNAVAILABLE, "The server is busy. Try again.");
        refusal.headers.set(
                HttpHeaders.RETRY_AFTER,
                Integer.toString(ThreadLocalRandom.current().nextInt(3, 11)));
        return refusal;
    }

    public HttpHeaders headers() {
        return headers;
    }

    public HttpStatus status() {
        return status;
    }
}

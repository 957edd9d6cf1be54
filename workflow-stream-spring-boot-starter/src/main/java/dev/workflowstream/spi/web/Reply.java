package dev.workflowstream.spi.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamUnavailableException;
import org.apache.commons.logging.LogFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import tools.jackson.databind.json.JsonMapper;

/** A whole response, or the head of one whose body follows. */
public record Reply(HttpStatusCode status, HttpHeaders headers, Frames body) implements Plan {

    /** The header that tells nginx whether it may hold a response back. */
    public static final String PROXY_BUFFERING = "X-Accel-Buffering";

    /** Events are always UTF-8, but a general HTTP client may take text without a charset for ISO 8859-1. */
    private static final MediaType EVENTS = new MediaType(MediaType.TEXT_EVENT_STREAM, UTF_8);

    public static Reply empty(HttpStatus status) {
        HttpHeaders headers = new HttpHeaders();
        headers.setCacheControl("no-cache, no-store");
        return new Reply(status, headers, new Frames());
    }

    /** The head of an event stream that proxies must pass on as it comes. One that compresses would hold it back. */
    public static Reply events() {
        Reply reply = empty(HttpStatus.OK);
        reply.headers.setContentType(EVENTS);
        reply.headers.setCacheControl("no-cache, no-store, no-transform");
        reply.headers.set(PROXY_BUFFERING, "no");
        return reply;
    }

    public static Reply problem(HttpStatus status, String detail) {
        Reply reply = empty(status);
        reply.headers.setContentType(MediaType.APPLICATION_PROBLEM_JSON);
        reply.body.add(JsonMapper.shared()
                .writeValueAsBytes(JsonMapper.shared()
                        .createObjectNode()
                        .put("title", status.getReasonPhrase())
                        .put("status", status.value())
                        .put("detail", detail)));
        return reply;
    }

    /** Says what the client did wrong, but nothing about the database. */
    public static Reply problem(RuntimeException error) {
        if (error instanceof StreamUnavailableException) {
            return problem(HttpStatus.SERVICE_UNAVAILABLE, "The stream is unavailable for now. Try again.");
        }
        HttpStatus status = error instanceof InvalidStreamInputException
                ? HttpStatus.BAD_REQUEST
                : error instanceof StreamNotFoundException
                        ? HttpStatus.NOT_FOUND
                        : error instanceof StreamGoneException ? HttpStatus.GONE : null;
        if (status != null) {
            return problem(status, String.valueOf(error.getMessage()));
        }
        LogFactory.getLog(Reply.class).error("A stream could not be served", error);
        return problem(HttpStatus.INTERNAL_SERVER_ERROR, "The stream could not be served.");
    }
}

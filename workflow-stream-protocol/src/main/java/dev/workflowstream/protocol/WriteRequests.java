package dev.workflowstream.protocol;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.WriteResult;
import dev.workflowstream.spi.web.Reply;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.util.MimeType;

/** Answers {@code PUT}, {@code POST} and {@code DELETE}. Each is one write, so it is stored whole or not at all. */
final class WriteRequests {

    /** What a message takes in memory besides its bytes, which keeps a body of tiny ones from multiplying. */
    private static final int MESSAGE_OVERHEAD = 16;

    private final StreamReader reader;
    private final StreamWriter writer;
    private final Uploads uploads;

    WriteRequests(StreamReader reader, StreamWriter writer, Uploads uploads) {
        this.reader = reader;
        this.writer = writer;
        this.uploads = uploads;
    }

    Reply create(String stream, HttpServletRequest request) throws IOException {
        try (Upload upload = new Upload(request, uploads)) {
            return create(stream, request, upload);
        }
    }

    Reply append(String stream, HttpServletRequest request) throws IOException {
        try (Upload upload = new Upload(request, uploads)) {
            return append(stream, new WriteHeaders(request), upload);
        }
    }

    private Reply create(String stream, HttpServletRequest request, Upload upload) throws IOException {
        WriteHeaders headers = new WriteHeaders(request);
        StreamOptions options = headers.options();

        Batch batch = Batch.bytes(chunks(upload, headers.storable(options.mediaType())))
                .creating(options);
        WriteResult result;
        try {
            result = writer.write(stream, headers.closes() ? batch.thenComplete() : batch);
        } catch (StreamConflictException e) {
            return conflict(e, null);
        }
        if (headers.closes() == (result.state() == StreamState.OPEN)) {
            return atTail(
                    Reply.problem(
                            HttpStatus.CONFLICT,
                            "The stream exists and is " + (headers.closes() ? "open." : "closed.")),
                    result);
        }
        Reply reply = atTail(Reply.empty(result.repeated() ? HttpStatus.OK : HttpStatus.CREATED), result);
        reply.headers().set(HttpHeaders.CONTENT_TYPE, options.mediaType());
        if (!result.repeated()) {
            reply.headers().set(HttpHeaders.LOCATION, request.getRequestURL().toString());
        }
        return reply;
    }

    private Reply append(String stream, WriteHeaders headers, Upload upload) throws IOException {
        Batch.SentBy sender = headers.sender();
        String orderKey = headers.orderKey();
        Batch batch = content(headers, upload).ifExists();
        batch = headers.closes() ? batch.thenComplete() : batch;
        batch = orderKey == null ? batch : batch.orderedBy(orderKey);
        batch = sender == null ? batch : batch.sentBy(sender.sender(), sender.epoch(), sender.number());
        WriteResult result;
        try {
            result = writer.write(stream, batch);
        } catch (StreamConflictException e) {
            return conflict(e, sender);
        } catch (StreamEndedException e) {
            // Its message may quote why the stream failed.
            return ResponseHeaders.atTail(
                    Reply.problem(HttpStatus.CONFLICT, "The stream is closed."), Offset.tail(e.info()), e.state());
        }
        boolean newFromSender =
                sender != null && !result.repeated() && !batch.values().isEmpty();
        Reply reply = atTail(Reply.empty(newFromSender ? HttpStatus.OK : HttpStatus.NO_CONTENT), result);
        if (sender != null) {
            reply.headers().set(WriteHeaders.PRODUCER_EPOCH, Long.toString(sender.epoch()));
            reply.headers().set(WriteHeaders.PRODUCER_SEQ, Long.toString(result.senderNumber()));
        }
        return reply;
    }

    Reply delete(String stream) {
        if (reader.info(stream).isEmpty()) {
            throw new StreamNotFoundException(stream);
        }
        writer.delete(stream);
        return Reply.empty(HttpStatus.NO_CONTENT);
    }

    /** A request that only closes has no body, and its Content-Type means nothing. */
    private Batch content(WriteHeaders headers, Upload upload) throws IOException {
        if (upload.isEmpty()) {
            Refusal.unless(headers.closes(), "An append needs a body, or Stream-Closed: true.");
            return Batch.bytes();
        }
        String type = headers.contentType();
        List<byte[]> chunks = chunks(upload, headers.storable(type));
        Refusal.unless(!chunks.isEmpty(), "An append needs at least one message.");
        return Batch.bytes(chunks).as(type);
    }

    private List<byte[]> chunks(Upload upload, MimeType type) throws IOException {
        if (Mode.isJson(type)) {
            return JsonMessages.read(upload, Math.max(1, uploads.maxBody() / MESSAGE_OVERHEAD));
        }
        byte[] body = upload.bytes();
        return body.length == 0 ? List.of() : List.of(body);
    }

    private static Reply atTail(Reply reply, WriteResult result) {
        return ResponseHeaders.atTail(
                reply, new Offset(result.streamId(), result.lastIndex() + 1, result.era()), result.state());
    }

    private static Reply conflict(StreamConflictException e, Batch.@Nullable SentBy sender) {
        boolean fenced = e.conflict() == StreamConflictException.Conflict.SENDER_EPOCH;
        Reply reply =
                Reply.problem(fenced ? HttpStatus.FORBIDDEN : HttpStatus.CONFLICT, String.valueOf(e.getMessage()));
        if (fenced) {
            reply.headers().set(WriteHeaders.PRODUCER_EPOCH, Long.toString(e.expected()));
        } else if (sender != null && e.conflict() == StreamConflictException.Conflict.SENDER_NUMBER) {
            reply.headers().set("Producer-Expected-Seq", Long.toString(e.expected()));
            reply.headers().set("Producer-Received-Seq", Long.toString(sender.number()));
        }
        return reply;
    }
}

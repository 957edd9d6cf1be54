package dev.workflowstream.protocol;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamState;
import dev.workflowstream.spi.web.Reply;
import org.springframework.http.HttpStatus;

/** The response headers that say where a client stands. */
final class ResponseHeaders {

    static final String CLOSED = "Stream-Closed";
    static final String TTL = "Stream-TTL";
    static final String EXPIRES_AT = "Stream-Expires-At";

    private ResponseHeaders() {}

    /** Puts the stream's tail on a reply, and its end if it has one. */
    static Reply atTail(Reply reply, Offset tail, StreamState state) {
        at(reply, tail);
        if (state != StreamState.OPEN) {
            reply.headers().set(CLOSED, "true");
            reply.headers().set("Stream-State", state.name());
        }
        return reply;
    }

    /** The head of a read that stops before {@code nextIndex}. */
    static Reply read(HttpStatus status, StreamInfo info, long nextIndex) {
        Reply reply = Reply.empty(status);
        if (nextIndex < info.nextIndex()) {
            at(reply, new Offset(info.id(), nextIndex, info.era()));
        } else {
            atTail(reply, Offset.tail(info), info.state()).headers().set("Stream-Up-To-Date", "true");
        }
        return reply;
    }

    private static void at(Reply reply, Offset next) {
        reply.headers().set("Stream-Next-Offset", next.text());
    }
}

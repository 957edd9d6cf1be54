package dev.workflowstream.protocol;

import dev.workflowstream.spi.web.Reply;
import org.springframework.http.HttpStatus;

/** A request that is refused before it reaches a stream. The message is for the client. */
final class Refusal extends RuntimeException {

    private static final long serialVersionUID = 1;

    private final HttpStatus status;

    Refusal(HttpStatus status, String detail) {
        super(detail, null, false, false);
        this.status = status;
    }

    /** Refuses with 400 unless the condition holds. */
    static void unless(boolean holds, String detail) {
        if (!holds) {
            throw new Refusal(HttpStatus.BAD_REQUEST, detail);
        }
    }

    Reply reply() {
        return Reply.problem(status, String.valueOf(getMessage()));
    }
}

package dev.workflowstream.chat.internal.http;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import java.util.function.Function;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One of the chat's routes, for either web stack. Its handler blocks. */
record Route(HttpMethod method, String path, boolean hasBody, Function<Call, Plan> handler) {

    private static final int COPIES_OF_A_REPLY = 3;

    static Route of(HttpMethod method, String path, Function<Call, Plan> handler) {
        return new Route(method, path, false, handler);
    }

    static Route withBody(HttpMethod method, String path, Function<Call, Plan> handler) {
        return new Route(method, path, true, handler);
    }

    static Reply json(HttpStatus status, JsonNode value) {
        Reply reply = Reply.empty(status);
        reply.headers().setContentType(MediaType.APPLICATION_JSON);
        reply.headers().set("X-Content-Type-Options", "nosniff");
        reply.body().add(JsonMapper.shared().writeValueAsBytes(value));
        return reply;
    }

    /** {@code patience} is how much of a body that the handler has left is read, so that the client sees the reply. */
    Plan plan(Call call, long patience) {
        Plan plan = handle(call);
        if (plan instanceof Reply reply) {
            call.lease().shrinkTo((long) COPIES_OF_A_REPLY * reply.body().size());
            if (reply.status().isSameCodeAs(HttpStatus.SERVICE_UNAVAILABLE)
                    && !reply.headers().containsHeader(HttpHeaders.RETRY_AFTER)) {
                reply.headers().set(HttpHeaders.RETRY_AFTER, "1");
            }
            if (hasBody) {
                call.body().discard(patience);
            }
        }
        return plan;
    }

    private Plan handle(Call call) {
        try {
            return handler.apply(call);
        } catch (Refusal refusal) {
            Reply reply = Reply.problem(refusal.status(), requireNonNull(refusal.getMessage()));
            reply.headers().addAll(refusal.headers());
            return reply;
        } catch (UnknownOutcomeException e) {
            return Reply.problem(
                    HttpStatus.SERVICE_UNAVAILABLE,
                    "The database did not answer. It is safe to send the request again.");
        } catch (StreamException e) {
            return Reply.problem(e);
        }
    }
}

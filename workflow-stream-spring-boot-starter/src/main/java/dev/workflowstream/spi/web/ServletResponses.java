package dev.workflowstream.spi.web;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Delivers streams on a servlet container. The starter has this bean in every Spring MVC app. */
public interface ServletResponses {

    /** Takes over a request, and answers it when the plan is known. The caller must leave the response alone. */
    void deliver(CompletableFuture<Plan> plan, HttpServletRequest request, HttpServletResponse response)
            throws IOException;

    /** Sends a reply that is too small to block, on the container's thread. */
    static void answer(Reply reply, HttpServletResponse response) throws IOException {
        setHead(reply, response);
        response.getOutputStream().write(reply.body().array(), 0, reply.body().size());
    }

    /** Sets the reply's status, and its headers in the place of any with the same names. */
    static void setHead(Reply reply, HttpServletResponse response) {
        response.setStatus(reply.status().value());
        reply.headers().forEach((name, values) -> response.setHeader(name, String.join(", ", values)));
    }
}

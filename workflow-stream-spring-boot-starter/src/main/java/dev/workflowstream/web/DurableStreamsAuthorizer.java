package dev.workflowstream.web;

import jakarta.servlet.http.HttpServletRequest;

/** Decides who may do what over the Durable Streams protocol. An app that turns the protocol on must have this bean. */
@FunctionalInterface
public interface DurableStreamsAuthorizer {

    /** What a request would do to its stream. */
    enum Operation {
        /** {@code GET} in any mode, and {@code HEAD}. */
        READ,
        /** {@code PUT}, which may carry the first chunks and close the new stream. */
        CREATE,
        /** {@code POST}, which appends, closes or does both. */
        APPEND,
        /** {@code DELETE}. */
        DELETE
    }

    /**
     * Asked once for each request, on its thread and behind the servlet filters, before the body is read or the stream
     * is looked up. False is a 403. An exception goes to Spring MVC, so a {@code ResponseStatusException} can choose
     * another status.
     *
     * @param stream the decoded, valid name, exactly as it will be used; decide by this and never by the request's URL
     */
    boolean allows(HttpServletRequest request, String stream, Operation operation);
}

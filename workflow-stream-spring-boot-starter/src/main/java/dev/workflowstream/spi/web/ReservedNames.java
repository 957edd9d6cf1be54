package dev.workflowstream.spi.web;

import org.springframework.http.HttpStatus;

/**
 * A module's bean that says which streams and runs only its own routes may serve. An app's routes often take a name from
 * the request, and know nothing of the module's access rule.
 */
@FunctionalInterface
public interface ReservedNames {

    ReservedNames NONE = name -> false;

    /** Takes the name of a stream or of a run, which may be malformed. */
    boolean includes(String name);

    /** What a request for such a name gets, whether or not the stream exists. */
    static Reply refusal() {
        return Reply.problem(HttpStatus.FORBIDDEN, "This name is reserved, and is not served here.");
    }
}

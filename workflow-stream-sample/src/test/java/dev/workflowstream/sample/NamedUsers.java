package dev.workflowstream.sample;

import jakarta.servlet.http.HttpServletRequest;
import java.security.Principal;
import org.jspecify.annotations.Nullable;

/** Takes a request's user from its {@code X-User} header, so that each test can have a list of chats of its own. */
final class NamedUsers extends Guest {

    @Override
    @Nullable
    Principal principalOf(HttpServletRequest request) {
        String name = request.getHeader("X-User");
        return name == null ? null : () -> name;
    }
}

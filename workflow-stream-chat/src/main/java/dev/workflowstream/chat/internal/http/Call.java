package dev.workflowstream.chat.internal.http;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.chat.internal.history.ChatStore;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.chat.internal.limits.Room;
import java.security.Principal;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import reactor.util.context.ContextView;

/**
 * A request, from either web stack.
 *
 * @param contextPath what comes before the app's own paths in a URL
 * @param lease holds the memory of the request and its response, until that is sent
 */
record Call(
        Map<String, String> path,
        Function<String, Optional<String>> query,
        HttpHeaders headers,
        @Nullable Principal principal,
        String contextPath,
        RequestBody body,
        ContextView context,
        Room.Lease lease) {

    private static final int USUAL_PAGE = 50;

    String chatId() {
        return requireNonNull(path.get("id"));
    }

    int limit() {
        String asked = query.apply("limit").orElse(Integer.toString(USUAL_PAGE)).strip();
        int limit = asked.matches("[0-9]{1,9}") ? Integer.parseInt(asked) : 0;
        if (limit < 1 || limit > ChatStore.MAX_PAGE) {
            throw Refusal.malformed("'limit' must be a number from 1 to " + ChatStore.MAX_PAGE + ".");
        }
        return limit;
    }
}

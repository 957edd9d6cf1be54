package dev.workflowstream.chat.internal.http;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.chat.internal.answering.Refusal;
import dev.workflowstream.chat.internal.history.ChatStore;
import java.security.Principal;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;
import reactor.util.context.ContextView;

/** A request, from either web stack. */
record Call(
        Map<String, String> path,
        Function<String, Optional<String>> query,
        HttpHeaders headers,
        @Nullable Principal principal,
        Upload upload,
        ContextView context) {

    String chatId() {
        return requireNonNull(path.get("id"));
    }

    @Nullable
    String user() {
        return principal == null ? null : principal.getName();
    }

    /** Another site's form cannot send this type. */
    byte[] jsonBody() {
        if (!isJson()) {
            throw new Refusal(HttpStatus.UNSUPPORTED_MEDIA_TYPE, "The Content-Type must be application/json.");
        }
        return upload.bytes();
    }

    int limit(int byDefault) {
        String asked = query.apply("limit").orElse(Integer.toString(byDefault));
        int limit = asked.matches("[0-9]{1,9}") ? Integer.parseInt(asked) : 0;
        if (limit < 1 || limit > ChatStore.MAX_MESSAGES) {
            throw Refusal.malformed("'limit' must be a number from 1 to " + ChatStore.MAX_MESSAGES + ".");
        }
        return limit;
    }

    private boolean isJson() {
        try {
            return MediaType.APPLICATION_JSON.equalsTypeAndSubtype(headers.getContentType());
        } catch (InvalidMediaTypeException e) {
            return false;
        }
    }
}

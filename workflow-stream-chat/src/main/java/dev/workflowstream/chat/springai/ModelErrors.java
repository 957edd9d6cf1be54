package dev.workflowstream.chat.springai;

import com.openai.errors.OpenAIServiceException;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;
import org.springframework.web.reactive.function.client.WebClientResponseException;

/** Reads the HTTP status from the errors of OpenAI's client, and of those that stream with a {@code WebClient}. */
final class ModelErrors {

    /** A timeout, a conflict and a rate limit. */
    private static final Set<Integer> PASSING = Set.of(408, 409, 429);

    private static final int DEEPEST_CAUSE = 10;
    private static final boolean OPENAI = isPresent("com.openai.errors.OpenAIServiceException");
    private static final boolean WEB_CLIENT =
            isPresent("org.springframework.web.reactive.function.client.WebClientResponseException");

    private ModelErrors() {}

    /** Whether the server has refused the request itself, as for a wrong key or too long a prompt. */
    static boolean isRefusal(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(DEEPEST_CAUSE)
                .map(ModelErrors::status)
                .anyMatch(status -> status >= 400 && status < 500 && !PASSING.contains(status));
    }

    private static int status(Throwable error) {
        if (OPENAI && error instanceof OpenAIServiceException response) {
            return response.statusCode();
        }
        if (WEB_CLIENT && error instanceof WebClientResponseException response) {
            return response.getStatusCode().value();
        }
        return 0;
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, ModelErrors.class.getClassLoader());
    }
}

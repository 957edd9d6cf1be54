package dev.workflowstream.chat.langchain4j;

import dev.langchain4j.exception.AuthenticationException;
import dev.langchain4j.exception.ContentFilteredException;
import dev.langchain4j.exception.HttpException;
import dev.langchain4j.exception.InvalidRequestException;
import dev.langchain4j.exception.LangChain4jException;
import dev.langchain4j.exception.ModelNotFoundException;
import dev.langchain4j.exception.RateLimitException;
import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage.Failure.Code;
import dev.workflowstream.chat.internal.errors.Causes;
import dev.workflowstream.chat.internal.models.ProviderErrors;
import java.io.IOException;

/** What a client's error means for an answer. A streaming client never retries, and its errors have no headers. */
final class ClientErrors {

    private ClientErrors() {}

    /** Before its response has begun, a client may refuse the request by itself, as for a file that it cannot send. */
    static Throwable explain(Throwable error, boolean hasBegun) {
        if (error instanceof ContentFilteredException) {
            return AgentFailure.permanent(Code.FILTERED, "The provider's filter stopped the model", error);
        } else if (!hasBegun
                && (error instanceof UnsupportedFeatureException || error instanceof IllegalArgumentException)) {
            return AgentFailure.permanent(Code.REFUSED, "The client refused the request: " + error.getMessage(), error);
        }
        for (Throwable cause : Causes.of(error).toList()) {
            if (cause instanceof HttpException http) {
                return of(http.statusCode(), http);
            } else if (cause instanceof IOException) {
                return error;
            }
        }
        return error instanceof LangChain4jException ? of(statusOf(error), error) : error;
    }

    /** For a client that is built on the provider's own SDK, and for an error event. */
    private static int statusOf(Throwable error) {
        if (error instanceof RateLimitException) {
            return 429;
        } else if (error instanceof AuthenticationException) {
            return 401;
        } else if (error instanceof ModelNotFoundException) {
            return 404;
        }
        return error instanceof InvalidRequestException ? 400 : 200;
    }

    private static AgentFailure of(int status, Throwable error) {
        return ProviderErrors.of(status, String.valueOf(error.getMessage()), null, false, error);
    }
}

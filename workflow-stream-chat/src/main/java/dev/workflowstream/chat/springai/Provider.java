package dev.workflowstream.chat.springai;

import com.anthropic.errors.AnthropicServiceException;
import com.google.genai.errors.ApiException;
import com.openai.errors.OpenAIServiceException;
import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage.Failure.Code;
import dev.workflowstream.chat.internal.errors.Causes;
import dev.workflowstream.chat.internal.models.ProviderErrors;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.anthropic.AnthropicChatOptions;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.content.Media;
import org.springframework.ai.google.genai.GoogleGenAiChatOptions;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.ai.openai.responses.OpenAiResponsesChatOptions;
import org.springframework.http.HttpHeaders;
import org.springframework.util.ClassUtils;
import org.springframework.util.CollectionUtils;
import org.springframework.web.reactive.function.client.WebClientResponseException;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;

/**
 * What differs between the providers' clients in one call: their timeouts, retries and errors. The OpenAI and Anthropic
 * clients repeat a request that fails before its response begins, and honour {@code Retry-After}, so the chat does not.
 */
final class Provider {

    private static final boolean OPENAI = isPresent("org.springframework.ai.openai.OpenAiChatModel");
    private static final boolean ANTHROPIC = isPresent("org.springframework.ai.anthropic.AnthropicChatModel");
    private static final boolean GOOGLE = isPresent("org.springframework.ai.google.genai.GoogleGenAiChatModel");
    private static final boolean WEB_CLIENT = isPresent("org.springframework.web.reactive.function.client.WebClient");

    /** These clients' timeouts cover the whole response. The chat limits its silence instead. */
    private static final Duration NO_TIMEOUT = Duration.ofDays(1);

    /** The two clients say this of a connection that gave no response. */
    private static final String NO_RESPONSE = "Request failed";

    private final Disposable.Swap connection = Disposables.swap();
    private volatile boolean clientRetries;
    private volatile @Nullable String retryAfter;

    Flux<ChatClientResponse> send(ChatClientRequest request, StreamAdvisorChain chain) {
        ChatOptions options = request.prompt().getOptions();
        if (OPENAI && options instanceof OpenAiChatOptions openAi) {
            refuseMediaForOpenAi(request.prompt());
            clientRetries = openAi.getMaxRetries() > 0;
            options = openAi.mutate().timeout(NO_TIMEOUT).build();
        } else if (OPENAI && options instanceof OpenAiResponsesChatOptions responses) {
            clientRetries = responses.getMaxRetries() > 0;
            options = responses.mutate().timeout(NO_TIMEOUT).build();
        } else if (ANTHROPIC && options instanceof AnthropicChatOptions anthropic) {
            clientRetries = !Integer.valueOf(0).equals(anthropic.getMaxRetries());
            options = anthropic.mutate().timeout(NO_TIMEOUT).build();
        } else if (GOOGLE && options instanceof GoogleGenAiChatOptions) {
            return new GoogleCall(connection, header -> retryAfter = header).send(request, chain);
        }
        return chain.nextStream(request.mutate()
                .prompt(new Prompt(request.prompt().getInstructions(), options))
                .build());
    }

    void abort() {
        connection.dispose();
    }

    Throwable explain(Throwable error) {
        return Causes.of(error)
                .flatMap(cause -> Stream.ofNullable(toFailure(cause)))
                .findFirst()
                .orElse(error);
    }

    private @Nullable Throwable toFailure(Throwable error) {
        String detail = String.valueOf(error.getMessage());
        if (OPENAI && error instanceof OpenAIServiceException e) {
            return ProviderErrors.of(
                    e.statusCode(),
                    detail + " " + e.code().orElse(""),
                    CollectionUtils.firstElement(e.headers().values(HttpHeaders.RETRY_AFTER)),
                    clientRetries,
                    error);
        } else if (ANTHROPIC && error instanceof AnthropicServiceException e) {
            return ProviderErrors.of(
                    e.statusCode(),
                    detail,
                    CollectionUtils.firstElement(e.headers().values(HttpHeaders.RETRY_AFTER)),
                    clientRetries,
                    error);
        } else if (GOOGLE && error instanceof ApiException e) {
            return ProviderErrors.of(e.code(), detail, retryAfter, false, error);
        } else if (WEB_CLIENT && error instanceof WebClientResponseException e) {
            return ProviderErrors.of(
                    e.getStatusCode().value(),
                    e.getResponseBodyAsString(),
                    e.getHeaders().getFirst(HttpHeaders.RETRY_AFTER),
                    false,
                    error);
        }
        return clientRetries && detail.equals(NO_RESPONSE)
                ? AgentFailure.permanent(Code.ERROR, "The provider gave no response: " + error.getCause(), error)
                : null;
    }

    /** The client would send a video as text in base64, and call any audio WAV. */
    private static void refuseMediaForOpenAi(Prompt prompt) {
        for (Media media : prompt.getUserMessage().getMedia()) {
            if (!media.getMimeType().toString().matches("image/.*|application/pdf|audio/(mpeg|mp3|(x-)?wave?)")) {
                throw AgentFailure.permanent(
                        Code.REFUSED, "OpenAI takes no file of the type " + media.getMimeType(), null);
            }
        }
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, Provider.class.getClassLoader());
    }
}

package dev.workflowstream.chat.springai;

import com.google.genai.types.HttpRetryOptions;
import java.io.IOException;
import java.util.function.Consumer;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.ChatModelStreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.http.HttpHeaders;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

/**
 * One request of Google's client. Spring AI never closes its response, and the client sends a failed request five times
 * whatever {@code Retry-After} says. Neither has a hook, so this puts an interceptor into the client. That acts only on
 * a chat's requests, which are sent on the thread that subscribes.
 *
 * @param connection gets the means to close it
 */
record GoogleCall(Disposable.Swap connection, Consumer<@Nullable String> retryAfter) {

    private static final String HTTP_CLIENT = "chatModel.genAiClient.apiClient.httpClient";
    private static final ThreadLocal<GoogleCall> SENDING = new ThreadLocal<>();
    private static final Interceptor INTERCEPTOR = GoogleCall::intercept;

    Flux<ChatClientResponse> send(ChatClientRequest request, StreamAdvisorChain chain) {
        chain.getStreamAdvisors().stream()
                .filter(ChatModelStreamAdvisor.class::isInstance)
                .forEach(GoogleCall::install);
        return Flux.from(subscriber -> {
            SENDING.set(this);
            try {
                // Closing the connection makes the client fail.
                chain.nextStream(request)
                        .onErrorComplete(error -> connection.isDisposed())
                        .subscribe(subscriber);
            } finally {
                SENDING.remove();
            }
        });
    }

    /** It leaves a model alone that the app has wrapped. */
    private static synchronized void install(StreamAdvisor model) {
        DirectFieldAccessor fields = new DirectFieldAccessor(model);
        if (fields.isReadableProperty(HTTP_CLIENT)
                && fields.getPropertyValue(HTTP_CLIENT) instanceof OkHttpClient client
                && !client.interceptors().contains(INTERCEPTOR)) {
            OkHttpClient.Builder builder = client.newBuilder();
            builder.interceptors().add(0, INTERCEPTOR);
            fields.setPropertyValue(HTTP_CLIENT, builder.build());
        }
    }

    private static Response intercept(Interceptor.Chain chain) throws IOException {
        GoogleCall call = SENDING.get();
        if (call == null) {
            return chain.proceed(chain.request());
        }
        SENDING.remove();
        call.connection.update(chain.call()::cancel);
        HttpRetryOptions once = HttpRetryOptions.builder().attempts(1).build();
        Response response = chain.proceed(
                chain.request().newBuilder().tag(HttpRetryOptions.class, once).build());
        call.retryAfter.accept(response.header(HttpHeaders.RETRY_AFTER));
        return response;
    }
}

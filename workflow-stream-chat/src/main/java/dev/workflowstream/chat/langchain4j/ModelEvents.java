package dev.workflowstream.chat.langchain4j;

import dev.langchain4j.exception.AsyncNotSupportedException;
import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatModelStreamingEvent;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.CompleteResponse;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.PartialThinking;
import dev.langchain4j.model.chat.response.PartialThinkingContext;
import dev.langchain4j.model.chat.response.PartialToolCall;
import dev.langchain4j.model.chat.response.PartialToolCallContext;
import dev.langchain4j.model.chat.response.RawStreamingEvent;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.chat.response.StreamingHandle;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.util.ClassUtils;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;

/**
 * Sends a request. A model's publisher can be cancelled at any time, so it is used where there is one. The other models
 * call a handler, which can close the connection only once a token has come.
 */
final class ModelEvents {

    /** A model's listeners count each vain try as a failed call, so the answer is kept. */
    private static final Map<StreamingChatModel, Boolean> PUBLISHES = Collections.synchronizedMap(new WeakHashMap<>());

    private ModelEvents() {}

    static Flux<ChatModelStreamingEvent> of(StreamingChatModel model, ChatRequest request) {
        Flux<ChatModelStreamingEvent> handled = Flux.create(sink -> model.chat(request, new Handler(sink)));
        if (!PUBLISHES.computeIfAbsent(model, ModelEvents::hasPublisher)) {
            return handled;
        }
        // The model's HTTP client may be one that cannot publish.
        return Flux.defer(() -> JdkFlowAdapter.flowPublisherToFlux(model.chat(request)))
                .onErrorResume(AsyncNotSupportedException.class, unsupported -> {
                    PUBLISHES.put(model, false);
                    return handled;
                });
    }

    private static boolean hasPublisher(StreamingChatModel model) {
        return overrides(model, "doChat") || overrides(model, "chat");
    }

    private static boolean overrides(StreamingChatModel model, String method) {
        return ClassUtils.getMethod(model.getClass(), method, ChatRequest.class).getDeclaringClass()
                != StreamingChatModel.class;
    }

    /** The client calls from one thread at a time, and any thread may cancel. A handle that comes late is closed at once. */
    private static final class Handler implements StreamingChatResponseHandler {

        private final FluxSink<ChatModelStreamingEvent> sink;
        private final Disposable.Swap connection = Disposables.swap();
        private final AtomicBoolean hasHandle = new AtomicBoolean();

        Handler(FluxSink<ChatModelStreamingEvent> sink) {
            this.sink = sink.onCancel(connection);
        }

        @Override
        public void onPartialResponse(String text) {
            if (!text.isEmpty()) {
                sink.next(new PartialResponse(text));
            }
        }

        @Override
        public void onPartialResponse(PartialResponse text, PartialResponseContext context) {
            keep(context.streamingHandle());
            sink.next(text);
        }

        @Override
        public void onPartialThinking(PartialThinking thinking) {
            sink.next(thinking);
        }

        @Override
        public void onPartialThinking(PartialThinking thinking, PartialThinkingContext context) {
            keep(context.streamingHandle());
            sink.next(thinking);
        }

        @Override
        public void onPartialToolCall(PartialToolCall call) {
            sink.next(call);
        }

        @Override
        public void onPartialToolCall(PartialToolCall call, PartialToolCallContext context) {
            keep(context.streamingHandle());
            sink.next(call);
        }

        @Override
        public void onUnmappedRawEvent(Object event) {
            sink.next(RawStreamingEvent.of(event));
        }

        @Override
        public void onCompleteResponse(ChatResponse response) {
            sink.next(new CompleteResponse(response));
            sink.complete();
        }

        @Override
        public void onError(Throwable error) {
            if (!sink.isCancelled()) {
                sink.error(error);
            }
        }

        private void keep(StreamingHandle handle) {
            if (!hasHandle.getAndSet(true)) {
                connection.replace(() -> close(handle));
            }
        }

        private static void close(StreamingHandle handle) {
            try {
                handle.cancel();
            } catch (UnsupportedFeatureException cannotClose) {
                // The rest of the response is read and dropped.
            }
        }
    }
}

package dev.workflowstream.chat.springai;

import java.io.IOException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import okhttp3.Call;
import okhttp3.Interceptor;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.Buffer;
import okio.ForwardingSource;
import okio.Okio;
import okio.Source;
import org.springframework.ai.openai.http.okhttp.OpenAiHttpClientBuilderCustomizer;
import org.springframework.ai.openai.http.okhttp.SpringAiOpenAiHttpClient;

/**
 * Makes Spring AI's OpenAI client close its connection when an answer is stopped. It is a bean already; pass one to
 * {@code OpenAiChatModel.Builder.httpClientBuilderCustomizer} if you build the model yourself.
 */
public final class OpenAiStop implements OpenAiHttpClientBuilderCustomizer {

    /** It has no settings. */
    public OpenAiStop() {}

    @Override
    public void customize(SpringAiOpenAiHttpClient.Builder builder) {
        builder.interceptor(OpenAiStop::intercept);
    }

    private static Response intercept(Interceptor.Chain chain) throws IOException {
        Response response = chain.proceed(chain.request());
        ResponseBody body = response.body();
        if (body == null) {
            return response;
        }
        Source source = new CancellingSource(body.source(), chain.call());
        return response.newBuilder()
                .body(ResponseBody.create(Okio.buffer(source), body.contentType(), body.contentLength()))
                .build();
    }

    /**
     * The client closes a body while another thread reads it, which OkHttp does not support: the connection stays open.
     * Cancelling the call is safe from any thread, and ends the read.
     */
    private static final class CancellingSource extends ForwardingSource {

        private final Call call;
        private final Lock inUse = new ReentrantLock();

        CancellingSource(Source body, Call call) {
            super(body);
            this.call = call;
        }

        @Override
        public long read(Buffer sink, long byteCount) throws IOException {
            inUse.lock();
            try {
                return super.read(sink, byteCount);
            } finally {
                inUse.unlock();
            }
        }

        @Override
        public void close() throws IOException {
            if (!inUse.tryLock()) {
                call.cancel();
                inUse.lock();
            }
            try {
                super.close();
            } finally {
                inUse.unlock();
            }
        }
    }
}

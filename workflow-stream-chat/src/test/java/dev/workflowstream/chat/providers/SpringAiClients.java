package dev.workflowstream.chat.providers;

import com.google.genai.Client;
import com.google.genai.types.HttpOptions;
import java.net.Proxy;
import java.time.Duration;
import org.springframework.ai.anthropic.AnthropicChatModel;
import org.springframework.ai.anthropic.AnthropicChatOptions;
import org.springframework.ai.anthropic.http.okhttp.AnthropicHttpClientBuilderCustomizer;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.google.genai.GoogleGenAiChatModel;
import org.springframework.ai.google.genai.GoogleGenAiChatOptions;
import org.springframework.ai.ollama.OllamaChatModel;
import org.springframework.ai.ollama.api.OllamaApi;
import org.springframework.ai.ollama.api.OllamaChatOptions;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.ai.openai.http.okhttp.OpenAiHttpClientBuilderCustomizer;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.netty.http.client.HttpClient;

/**
 * Spring AI's real clients, with their default retries and the app's customizers, as its starters would make them. They
 * are built by hand with a URL and a key, so that none looks for a host or for credentials. A null timeout is the default.
 */
public final class SpringAiClients {

    private SpringAiClients() {}

    public static ChatModel openAi(MockProvider model, Duration timeout, BeanFactory app) {
        OpenAiChatOptions.Builder options = OpenAiChatOptions.builder()
                .baseUrl(model.url() + "/v1")
                .proxy(Proxy.NO_PROXY)
                .apiKey("none")
                .model("mock");
        return OpenAiChatModel.builder()
                .options((timeout == null ? options : options.timeout(timeout)).build())
                .httpClientBuilderCustomizers(app.getBeanProvider(OpenAiHttpClientBuilderCustomizer.class)
                        .orderedStream()
                        .toList())
                .build();
    }

    public static ChatModel anthropic(MockProvider model, Duration timeout, BeanFactory app) {
        AnthropicChatOptions.Builder options = AnthropicChatOptions.builder()
                .baseUrl(model.url())
                .proxy(Proxy.NO_PROXY)
                .apiKey("none")
                .model("mock")
                .thinkingEnabled(1024);
        return AnthropicChatModel.builder()
                .options((timeout == null ? options : options.timeout(timeout)).build())
                .httpClientBuilderCustomizers(app.getBeanProvider(AnthropicHttpClientBuilderCustomizer.class)
                        .orderedStream()
                        .toList())
                .build();
    }

    /** Only Vertex AI would look for Google Cloud's credentials. */
    public static ChatModel google(MockProvider model, Duration timeout) {
        HttpOptions.Builder http = HttpOptions.builder().baseUrl(model.url());
        Client client = Client.builder()
                .vertexAI(false)
                .apiKey("none")
                .httpOptions((timeout == null ? http : http.timeout((int) timeout.toMillis())).build())
                .build();
        return GoogleGenAiChatModel.builder()
                .genAiClient(client)
                .options(GoogleGenAiChatOptions.builder()
                        .model("mock")
                        .includeThoughts(true)
                        .build())
                .build();
    }

    public static ChatModel ollama(MockProvider model, Duration timeout) {
        HttpClient http = HttpClient.newConnection().noProxy().responseTimeout(timeout);
        OllamaApi api = OllamaApi.builder()
                .baseUrl(model.url())
                .webClientBuilder(WebClient.builder().clientConnector(new ReactorClientHttpConnector(http)))
                .build();
        return OllamaChatModel.builder()
                .options(OllamaChatOptions.builder().model("mock").build())
                .ollamaApi(api)
                .build();
    }
}

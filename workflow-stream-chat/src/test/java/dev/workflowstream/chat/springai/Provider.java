package dev.workflowstream.chat.springai;

import java.net.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.ollama.OllamaChatModel;
import org.springframework.ai.ollama.api.OllamaApi;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.netty.http.client.HttpClient;
import tools.jackson.databind.json.JsonMapper;

/**
 * One of Spring AI's real clients, and what its server sends. The clients are built by hand, so that no property or
 * proxy can send them anywhere but to the given URL.
 */
public enum Provider {
    OPENAI("text/event-stream", "reasoning_content") {
        @Override
        public ChatModel client(String url) {
            return OpenAiChatModel.builder()
                    .options(OpenAiChatOptions.builder()
                            .baseUrl(url + "/v1")
                            .proxy(Proxy.NO_PROXY)
                            .apiKey("none")
                            .model("mock")
                            .maxRetries(0)
                            .build())
                    .httpClientBuilderCustomizer(new OpenAiStop())
                    .build();
        }

        @Override
        String delta(Map<String, ?> delta) {
            return event(Map.of("choices", List.of(Map.of("index", 0, "delta", delta))));
        }

        /** The arguments come in two pieces. */
        @Override
        String toolCall(int index, String id, String name, String arguments) {
            int half = arguments.length() / 2;
            var head = Map.of("name", name, "arguments", arguments.substring(0, half));
            var tail = Map.of("arguments", arguments.substring(half));
            return delta(Map.of(
                            "tool_calls",
                            List.of(Map.of("index", index, "id", id, "type", "function", "function", head))))
                    + delta(Map.of("tool_calls", List.of(Map.of("index", index, "function", tail))));
        }

        @Override
        String end(String reason) {
            var usage = Map.of("prompt_tokens", 1, "completion_tokens", 1, "total_tokens", 2);
            return event(Map.of("choices", List.of(Map.of("index", 0, "delta", Map.of(), "finish_reason", reason))))
                    + event(Map.of("choices", List.of(), "usage", usage))
                    + "data: [DONE]\n\n";
        }

        private String event(Map<String, ?> fields) {
            Map<String, Object> chunk = new HashMap<>(fields);
            chunk.putAll(Map.of("id", "completion", "object", "chat.completion.chunk", "created", 1, "model", "mock"));
            return "data: " + json(chunk) + "\n\n";
        }
    },

    OLLAMA("application/x-ndjson", "thinking") {
        @Override
        public ChatModel client(String url) {
            return ollama(
                    url,
                    new ReactorClientHttpConnector(HttpClient.newConnection().noProxy()));
        }

        @Override
        String delta(Map<String, ?> delta) {
            return json(Map.of("model", "mock", "message", message(delta), "done", false)) + "\n";
        }

        /** An empty id is left out, as older servers do. */
        @Override
        String toolCall(int index, String id, String name, String arguments) {
            var function = Map.of("name", name, "arguments", JsonMapper.shared().readTree(arguments));
            var call = id.isEmpty() ? Map.of("function", function) : Map.of("id", id, "function", function);
            return delta(Map.of("tool_calls", List.of(call)));
        }

        @Override
        String end(String reason) {
            Map<String, Object> last =
                    new HashMap<>(Map.of("model", "mock", "message", message(Map.of()), "done", true));
            last.putAll(Map.of(
                    "done_reason", reason.replace("tool_calls", "stop"), "prompt_eval_count", 1, "eval_count", 1));
            return json(last) + "\n";
        }

        private Map<String, Object> message(Map<String, ?> fields) {
            Map<String, Object> message = new HashMap<>(Map.of("role", "assistant", "content", ""));
            message.putAll(fields);
            return message;
        }
    };

    final String contentType;
    final String reasoningField;

    Provider(String contentType, String reasoningField) {
        this.contentType = contentType;
        this.reasoningField = reasoningField;
    }

    public abstract ChatModel client(String url);

    abstract String delta(Map<String, ?> delta);

    abstract String toolCall(int index, String id, String name, String arguments);

    abstract String end(String reason);

    static ChatModel ollama(String url, ClientHttpConnector connector) {
        OllamaApi api = OllamaApi.builder()
                .baseUrl(url)
                .webClientBuilder(WebClient.builder().clientConnector(connector))
                .build();
        return OllamaChatModel.builder().ollamaApi(api).build();
    }

    private static String json(Object value) {
        return JsonMapper.shared().writeValueAsString(value);
    }
}

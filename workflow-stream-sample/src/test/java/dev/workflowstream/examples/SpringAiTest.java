package dev.workflowstream.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.testing.SseClient;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.ollama.OllamaChatModel;
import org.springframework.ai.ollama.api.OllamaApi;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.netty.http.client.HttpClient;

@SpringBootTest(classes = SpringAiTest.App.class, webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
class SpringAiTest extends ExampleApp {

    @Autowired
    MockModel model;

    @Value("http://127.0.0.1:${local.server.port}/answers/")
    String url;

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    @Import({AnswerController.class, MockModel.class})
    static class App {

        /** Built without Spring AI's auto-configuration, so no property or proxy can send it anywhere but the mock. */
        @Bean
        ChatClient chat(MockModel mock) {
            HttpClient direct = HttpClient.newConnection().noProxy();
            OllamaApi api = OllamaApi.builder()
                    .baseUrl(mock.url())
                    .webClientBuilder(WebClient.builder().clientConnector(new ReactorClientHttpConnector(direct)))
                    .build();
            return ChatClient.create(OllamaChatModel.builder().ollamaApi(api).build());
        }
    }

    @Test
    void tokensArriveWhileTheModelIsStillAnswering() throws Exception {
        try (SseClient reader = firstTokenOf("whole")) {
            model.say(" ");
            model.say("wörld 🙂\n");
            model.finish();

            assertThat(rest(reader)).containsExactly("\" \"", "\"wörld 🙂\\n\"", "{\"state\":\"COMPLETED\"}");
        }
    }

    @Test
    void aModelThatHangsUpFailsTheStream() throws Exception {
        try (SseClient reader = firstTokenOf("cut")) {
            model.hangUp();

            assertThat(rest(reader)).containsExactly("{\"state\":\"FAILED\"}");
        }
    }

    @Test
    void stoppingEndsTheStreamAndClosesTheConnectionToTheModel() throws Exception {
        try (SseClient reader = firstTokenOf("stopped")) {
            post("stopped/stop", "");
            assertThat(rest(reader)).containsExactly("{\"state\":\"CANCELLED\"}");

            // Spring AI's Ollama client passes a cancel on to its connection only when the next token comes.
            await().untilAsserted(() -> assertThatIOException().isThrownBy(() -> model.say(" too late")));
        }
    }

    private SseClient firstTokenOf(String id) throws Exception {
        post(id, "Fill in {name}, please");
        model.expect("Fill in {name}, please");
        model.say("Hello");
        SseClient reader = SseClient.get(url + id, null);
        assertThat(reader.next().name()).as("the position comes first").isEqualTo("start");
        assertThat(reader.next().data()).isEqualTo("\"Hello\"");
        return reader;
    }

    private static List<String> rest(SseClient reader) throws IOException {
        return reader.rest().stream().map(SseClient.Event::data).toList();
    }

    private void post(String path, String body) {
        RestClient.create().post().uri(url + path).body(body).retrieve().toBodilessEntity();
    }
}

package dev.workflowstream.chat.springai;

import static dev.workflowstream.chat.providers.Reply.saying;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.chat.providers.MockProvider;
import dev.workflowstream.chat.providers.OllamaWire;
import dev.workflowstream.chat.providers.Reply;
import dev.workflowstream.chat.providers.SpringAiClients;
import dev.workflowstream.testing.Apps;
import dev.workflowstream.testing.SseClient;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.web.client.RestClient;

/** A model's tokens through a plain pipe, which needs only the starter. It is here for the mock of a model. */
class PipedAnswerTest {

    @AutoClose
    static final Apps APPS = new Apps();

    @AutoClose
    static final MockProvider MODEL = new MockProvider(new OllamaWire());

    private static String url;

    private final CountDownLatch seen = new CountDownLatch(1);
    private final Reply hello = saying("Hello").hold(seen);

    @BeforeAll
    static void start() {
        ApplicationContextInitializer<GenericApplicationContext> withClient = context ->
                context.registerBean(ChatClient.class, () -> ChatClient.create(SpringAiClients.ollama(MODEL, null)));
        url = APPS.start(WebApplicationType.SERVLET, AnswerController.class, withClient)
                .url("/answers/");
    }

    @Test
    void tokensArriveWhileTheModelIsStillAnswering() throws Exception {
        try (SseClient reader = firstTokenOf("whole", hello.say(" ").say("wörld 🙂\n"))) {
            seen.countDown();

            assertThat(rest(reader)).containsExactly("\" \"", "\"wörld 🙂\\n\"", "{\"state\":\"COMPLETED\"}");
        }
    }

    @Test
    void aModelThatHangsUpFailsTheStream() throws Exception {
        try (SseClient reader = firstTokenOf("cut", hello.cut())) {
            seen.countDown();

            assertThat(rest(reader)).containsExactly("{\"state\":\"FAILED\"}");
        }
    }

    @Test
    void stoppingEndsTheStreamAndClosesTheConnectionToTheModel() throws Exception {
        try (SseClient reader = firstTokenOf("stopped", hello.keepSaying(" too late", new CountDownLatch(1)))) {
            post("stopped/stop", "");
            assertThat(rest(reader)).containsExactly("{\"state\":\"CANCELLED\"}");

            // Spring AI's Ollama client passes a cancel on to its connection only when the next token comes.
            seen.countDown();
            assertThat(MODEL.lastCall().isClosedByClientWithin(Duration.ofSeconds(30)))
                    .isTrue();
        }
    }

    private SseClient firstTokenOf(String id, Reply reply) throws Exception {
        MODEL.script(reply);
        post(id, "Fill in {name}, please");
        SseClient reader = SseClient.get(url + id, null);
        assertThat(reader.next().name()).as("the position comes first").isEqualTo("start");
        assertThat(reader.next().data()).isEqualTo("\"Hello\"");
        assertThat(MODEL.lastRequest().lines()).containsExactly("user: Fill in {name}, please");
        return reader;
    }

    private static List<String> rest(SseClient reader) throws IOException {
        return reader.rest().stream().map(SseClient.Event::data).toList();
    }

    private void post(String path, String body) {
        RestClient.create().post().uri(url + path).body(body).retrieve().toBodilessEntity();
    }
}

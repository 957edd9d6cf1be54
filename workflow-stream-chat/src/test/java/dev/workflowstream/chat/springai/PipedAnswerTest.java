package dev.workflowstream.chat.springai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.testing.Apps;
import dev.workflowstream.testing.SseClient;
import java.io.IOException;
import java.util.List;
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
    static MockModel model;

    private static String url;

    private MockModel.Call call;

    @BeforeAll
    static void start() throws IOException {
        model = new MockModel(Provider.OLLAMA);
        ApplicationContextInitializer<GenericApplicationContext> withClient = context ->
                context.registerBean(ChatClient.class, () -> ChatClient.create(Provider.OLLAMA.client(model.url())));
        url = APPS.start(WebApplicationType.SERVLET, AnswerController.class, withClient)
                .url("/answers/");
    }

    @Test
    void tokensArriveWhileTheModelIsStillAnswering() throws Exception {
        try (SseClient reader = firstTokenOf("whole")) {
            call.say(" ").say("wörld 🙂\n").finish();

            assertThat(rest(reader)).containsExactly("\" \"", "\"wörld 🙂\\n\"", "{\"state\":\"COMPLETED\"}");
        }
    }

    @Test
    void aModelThatHangsUpFailsTheStream() throws Exception {
        try (SseClient reader = firstTokenOf("cut")) {
            call.hangUp();

            assertThat(rest(reader)).containsExactly("{\"state\":\"FAILED\"}");
        }
    }

    @Test
    void stoppingEndsTheStreamAndClosesTheConnectionToTheModel() throws Exception {
        try (SseClient reader = firstTokenOf("stopped")) {
            post("stopped/stop", "");
            assertThat(rest(reader)).containsExactly("{\"state\":\"CANCELLED\"}");

            // Spring AI's Ollama client passes a cancel on to its connection only when the next token comes.
            await().untilAsserted(() -> assertThatIOException().isThrownBy(() -> call.say(" too late")));
        }
    }

    private SseClient firstTokenOf(String id) throws Exception {
        post(id, "Fill in {name}, please");
        call = model.next().say("Hello");
        assertThat(call.messages()).containsExactly("user: Fill in {name}, please");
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

package dev.workflowstream.coexistence.slices;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.test.AutoConfigureStreams;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.context.annotation.Bean;
import org.springframework.http.MediaType;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import reactor.core.publisher.Flux;

@WebMvcTest(useDefaultFilters = false)
@AutoConfigureStreams
class ChatSliceTest {

    @TestConfiguration(proxyBeanMethods = false)
    static class Beans {

        @Bean
        Chat chat() {
            return Chat.of(ChatAgent.text(turn -> Flux.just("You said " + turn.prompt())), ChatAccess.owner());
        }
    }

    @Test
    void theChatsRoutesAreServed(@Autowired MockMvcTester mvc, @Autowired ChatHistory history) {
        assertThat(mvc.post()
                        .uri("/api/chat")
                        .principal(() -> "alice")
                        .contentType(MediaType.APPLICATION_JSON)
                        .content("""
                                {"id": "c1", "message": {"id": "q1", "role": "user", "parts": [{"type": "text", "text": "hi"}]}}"""))
                .hasStatusOk()
                .bodyText()
                .containsSubsequence("You said hi", "[DONE]");

        assertThat(history.latest("c1", 10)).extracting(ChatMessage::text).containsExactly("hi", "You said hi");
        assertThat(mvc.get().uri("/api/chat/c1/messages").principal(() -> "alice"))
                .bodyJson()
                .extractingPath("$..text")
                .asArray()
                .containsExactly("hi", "You said hi");
        assertThat(mvc.get().uri("/api/chat").principal(() -> "alice"))
                .bodyJson()
                .extractingPath("$[*].id")
                .asArray()
                .containsExactly("c1");
        assertThat(mvc.get().uri("/api/chat/c1/messages").principal(() -> "bob"))
                .hasStatus(403);
    }
}

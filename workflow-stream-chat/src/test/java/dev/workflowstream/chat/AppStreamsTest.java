package dev.workflowstream.chat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.web.AiSdkStream;
import dev.workflowstream.web.SseStream;
import dev.workflowstream.web.StreamResponse;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** An app that has a chat, and also serves whichever stream or run a request names. */
class AppStreamsTest extends ChatFixture {

    @RestController
    static class Routes {

        @GetMapping("/own/{kind}")
        StreamResponse serve(@PathVariable("kind") String kind, @RequestParam("name") String name) {
            return switch (kind) {
                case "sse" -> SseStream.of(name);
                case "sse-run" -> SseStream.ofRun(name);
                case "ai-sdk" -> AiSdkStream.of(name);
                default -> AiSdkStream.resume(name);
            };
        }
    }

    @Override
    Object[] parts() {
        return new Object[] {Routes.class};
    }

    @ParameterizedTest
    @ValueSource(strings = {"sse", "sse-run", "ai-sdk", "ai-sdk-run"})
    void theAppsOwnRouteDoesNotServeAChat(String kind) throws IOException {
        held("Private");
        page.ask("q", "Hi").until("text-delta").close();
        String run = "chat:" + page.chatId();
        String answer = node.bean(StreamReader.class).latest(run).orElseThrow().name();

        node.page("", "stranger")
                .get("/own/" + kind + "?name=" + (kind.endsWith("run") ? run : answer))
                .isRefused(403, "reserved");
    }

    @Test
    void theAppsOwnRouteServesANameThatOnlyLooksLikeAChats() {
        StreamWriter writer = node.bean(StreamWriter.class);
        writer.append("chat-7/chat:7", "Public");
        writer.complete("chat-7/chat:7");

        assertThat(page.get("/own/ai-sdk?name=chat-7/chat:7").text()).isEqualTo("Public");
    }
}

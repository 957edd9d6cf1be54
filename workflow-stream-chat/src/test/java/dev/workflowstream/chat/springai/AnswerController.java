package dev.workflowstream.chat.springai;

import dev.workflowstream.StreamWriter;
import dev.workflowstream.web.SseStream;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** The example in docs/agents.md. */
@RestController
class AnswerController {

    private final ChatClient chat;
    private final StreamWriter writer;

    AnswerController(ChatClient chat, StreamWriter writer) {
        this.chat = chat;
        this.writer = writer;
    }

    @PostMapping("/answers/{id}")
    void ask(@PathVariable String id, @RequestBody String prompt) {
        writer.pipeText(id + "/answer", chat.prompt().user(prompt).stream().content());
    }

    @GetMapping("/answers/{id}")
    SseStream follow(@PathVariable String id) {
        return SseStream.of(id + "/answer");
    }

    @PostMapping("/answers/{id}/stop")
    void stop(@PathVariable String id) {
        writer.cancel(id + "/answer");
    }
}

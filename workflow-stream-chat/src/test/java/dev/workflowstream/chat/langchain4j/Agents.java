package dev.workflowstream.chat.langchain4j;

import dev.langchain4j.model.googleai.GoogleAiGeminiStreamingChatModel;
import dev.langchain4j.model.googleai.GoogleAiGeminiStreamingChatModel.GoogleAiGeminiStreamingChatModelBuilder;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel.OpenAiStreamingChatModelBuilder;
import dev.workflowstream.StreamState;
import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.providers.MockProvider;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.Assertions;
import reactor.core.publisher.Flux;
import tools.jackson.databind.json.JsonMapper;

/** Runs an agent outside a chat. */
final class Agents {

    private Agents() {}

    static OpenAiStreamingChatModelBuilder openAi(MockProvider provider) {
        return OpenAiStreamingChatModel.builder()
                .baseUrl(provider.url() + "/v1")
                .apiKey("key")
                .modelName("mock");
    }

    static GoogleAiGeminiStreamingChatModelBuilder gemini(MockProvider provider) {
        return GoogleAiGeminiStreamingChatModel.builder()
                .baseUrl(provider.url() + "/v1beta")
                .apiKey("key")
                .modelName("mock")
                .returnThinking(true)
                .sendThinking(true);
    }

    static ChatMessage question(Part... parts) {
        return new ChatMessage("q", ChatMessage.Role.USER, List.of(parts), StreamState.COMPLETED);
    }

    static Turn turn(ChatMessage... history) {
        return new Turn("trip", "Ada", List.of(history), JsonMapper.shared().createObjectNode());
    }

    static Turn turn() {
        return turn(ChatMessage.user("q", "Oslo?"));
    }

    static ChatMessage answer(ChatAgent agent, Turn turn) {
        List<Part> parts = Flux.<Part>from(agent.answer(turn)).collectList().block(Duration.ofSeconds(20));
        return new ChatMessage("a", ChatMessage.Role.ASSISTANT, parts, StreamState.OPEN);
    }

    static ChatMessage answer(ChatAgent agent) {
        return answer(agent, turn());
    }

    static AgentFailure failure(ChatAgent agent, Turn turn) {
        return Assertions.catchThrowableOfType(AgentFailure.class, () -> answer(agent, turn));
    }
}

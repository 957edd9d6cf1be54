package dev.workflowstream.chat;

import static dev.workflowstream.chat.providers.Reply.calling;
import static dev.workflowstream.chat.providers.Reply.saying;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.chat.springai.SpringAi;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.document.Document;
import org.springframework.ai.rag.advisor.RetrievalAugmentationAdvisor;

/** The suite on Spring AI, with those of its own features that depend on the client. */
abstract class SpringAiAcceptance extends ModelAcceptance {

    abstract ChatModel client(Duration timeout);

    @Override
    ChatAgent agent(Duration timeout) {
        return SpringAi.agent(withTools(client(timeout), tools).build());
    }

    static ChatClient.Builder withTools(ChatModel client, TripTools tools) {
        return ChatClient.builder(client)
                .defaultTools(tools, SpringAi.clientTool("confirm", "Asks the user", TripTools.Confirmation.class));
    }

    @Test
    void theTokenLimitBehindARagAdvisorTakesOneCall() {
        var advisor = RetrievalAugmentationAdvisor.builder()
                .documentRetriever(query -> List.of(new Document("Oslo is mild")))
                .build();
        answerWith(SpringAi.agent(
                ChatClient.builder(client(null)).defaultAdvisors(advisor).build()));
        model.always(saying("Half").finish(tokenLimit()));

        ask("Oslo?");

        assertThat(outcome()).isEqualTo("FAILED TOO_LONG: Half");
        assertThat(model.calls()).hasSize(1);
    }

    @Test
    void aToolThatReturnsDirectEndsTheAnswerWithItsResult() {
        ask("Sail?", calling("warning", "{}"));

        assertThat(outcome()).isEqualTo("COMPLETED: ");
        assertThat(values(parts("tool-"), "output")).containsExactly("Storm");
    }
}

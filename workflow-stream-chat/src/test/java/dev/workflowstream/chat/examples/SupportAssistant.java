package dev.workflowstream.chat.examples;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.ChatAnswers;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatInfo;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.IdempotentTool;
import dev.workflowstream.chat.ToolInvocation;
import dev.workflowstream.chat.springai.SpringAi;
import java.security.Principal;
import java.time.Duration;
import java.util.List;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.rag.advisor.RetrievalAugmentationAdvisor;
import org.springframework.ai.rag.retrieval.search.DocumentRetriever;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@Configuration
public class SupportAssistant {

    /** What the shop has already. */
    public interface Shop {
        boolean isStaff(ChatUser user);

        DocumentRetriever handbook(String tenant);

        String refund(ChatUser customer, String order, String idempotencyKey);

        boolean hasCredit(String tenant);

        void charge(String tenant, long tokens, String idempotencyKey);
    }

    @Bean
    Chat chat(ChatClient.Builder builder, Shop shop) {
        ChatClient client = builder.defaultSystem("You help the shop's customers.")
                .defaultTools(new Refunds(shop))
                .build();
        ChatAgent agent = SpringAi.agent(turn -> client.prompt()
                .advisors(RetrievalAugmentationAdvisor.builder()
                        .documentRetriever(shop.handbook(turn.owner().realm()))
                        .build()));
        ChatAccess access = request -> serves(shop, request.user(), request.owner())
                || (request.isOwner() && request.action() != ChatAccess.Action.APPROVE);
        return Chat.builder(agent, access)
                .handingOverWithin(Duration.ofMinutes(1))
                .beforeAnswer(turn -> require(shop.hasCredit(turn.owner().realm()), HttpStatus.TOO_MANY_REQUESTS))
                .afterAnswer(answer -> shop.charge(answer.asker().realm(), answer.totalTokens(), answer.key()))
                .build();
    }

    record Refunds(Shop shop) {
        @IdempotentTool
        @Tool(description = "Refunds an order", requiresConfirmation = true)
        String refund(String order) {
            ToolInvocation invocation = ToolInvocation.current();
            return shop.refund(invocation.turn().owner(), order, invocation.key());
        }
    }

    @RestController
    record Replies(Shop shop, ChatHistory history, ChatAnswers answers) {
        @PutMapping("/support/{chatId}/replies/{id}")
        void reply(
                @PathVariable String chatId, @PathVariable String id, @RequestBody String text, Principal principal) {
            ChatUser user = ChatUser.of(principal).orElse(null);
            require(serves(shop, user, history.find(chatId).map(ChatInfo::owner).orElse(null)), HttpStatus.FORBIDDEN);
            answers.stop(chatId);
            history.append(chatId, null, List.of(ChatMessage.assistant(id, text).by(user)));
        }
    }

    static boolean serves(Shop shop, ChatUser user, ChatUser customer) {
        return user != null && customer != null && user.realm().equals(customer.realm()) && shop.isStaff(user);
    }

    static void require(boolean holds, HttpStatus otherwise) {
        if (!holds) {
            throw new ResponseStatusException(otherwise);
        }
    }
}

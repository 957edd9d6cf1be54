package dev.workflowstream.chat.springai;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.models.Conversation;
import dev.workflowstream.chat.internal.models.ModelAgent;
import dev.workflowstream.chat.internal.models.PageTool;
import java.util.List;
import java.util.function.Function;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClient.ChatClientRequestSpec;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.util.json.schema.JsonSchemaGenerator;

/** Answers a chat with Spring AI, and gives Spring AI a chat's history. */
public final class SpringAi {

    private SpringAi() {}

    /**
     * An agent that sends the history to the client's model, and shows its text, reasoning and tool calls.
     *
     * <p>The client's advisors run for each model call, and get the chat's id as {@code MemoryAdvisor.CONVERSATION_ID}. A
     * {@code MemoryAdvisor} is skipped, since the prompt has the history already. A tool with {@code returnDirect} ends
     * the answer with its result. An exception that the app has Spring AI rethrow fails the answer with no retry.
     *
     * <p>A response that ends before the model has said that it finished is a failure, and is retried. A
     * {@code ChatModel} whose options name no model, such as a stub in a test, need not say so.
     */
    public static ChatAgent agent(ChatClient client) {
        requireNonNull(client, "client");
        return agent(turn -> client.prompt());
    }

    /**
     * An agent whose system prompt, tools or options depend on the turn.
     *
     * @param prompt gives a new request each time, without a user message: the history and the question are added to it
     */
    public static ChatAgent agent(Function<Turn, ChatClientRequestSpec> prompt) {
        requireNonNull(prompt, "prompt");
        return new ModelAgent(turn -> ClientCall.modelOf(prompt.apply(turn), turn));
    }

    /**
     * A tool that the page runs. Give it to the {@code ChatClient} like any other. When the model calls it, the answer
     * pauses until the page sends the result.
     *
     * @param input a record or class whose properties are the tool's parameters
     */
    public static ToolCallback clientTool(String name, String description, Class<?> input) {
        return new ClientTool(new PageTool(name, description, JsonSchemaGenerator.generateForType(input)));
    }

    /**
     * The chats as memory for calls outside an answer. A conversation's id is the chat's id.
     *
     * <p>It does not ask {@code ChatAccess}, and what it adds shows in the chat. It knows no user, so to give a new
     * chat an owner, begin it with {@link ChatHistory#append}. It
     * refuses system messages, media, and a tool result without its call.
     *
     * @param limit how many of a chat's last messages it recalls, from 1 to 1,000
     */
    @SuppressWarnings("removal") // It goes when Spring AI removes ChatMemory.
    public static ChatMemory memory(ChatHistory history, int limit) {
        return new HistoryMemory(history, limit);
    }

    /** A chat's messages as a prompt's, by the same rules as an agent's: roles alternate, and every call has its result. */
    public static List<Message> messages(List<ChatMessage> history) {
        return PromptMessages.of(Conversation.of(history));
    }
}

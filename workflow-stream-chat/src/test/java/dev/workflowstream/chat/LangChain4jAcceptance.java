package dev.workflowstream.chat;

import dev.langchain4j.model.chat.StreamingChatModel;
import dev.workflowstream.chat.langchain4j.LangChain4j;
import java.time.Duration;

/** The suite on LangChain4j. Each client has a URL and a key, so that none looks for a host or for credentials. */
abstract class LangChain4jAcceptance extends ModelAcceptance {

    abstract StreamingChatModel client(Duration timeout);

    @Override
    ChatAgent agent(Duration timeout) {
        return LangChain4j.agent(
                client(timeout),
                tools,
                LangChain4j.clientTool("confirm", "Asks the user", TripTools.Confirmation.class));
    }
}

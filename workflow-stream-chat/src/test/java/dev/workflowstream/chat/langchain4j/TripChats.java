package dev.workflowstream.chat.langchain4j;

import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatAgent;
import org.springframework.context.annotation.Bean;

/** The examples of docs/langchain4j.md. */
class TripChats {

    @Bean
    Chat chat(StreamingChatModel model) {
        return Chat.of(LangChain4j.agent(model, new Weather()), ChatAccess.owner());
    }

    static class Weather {

        @Tool("Gives tomorrow's weather in a city")
        String forecast(String city) {
            return "Sunny in " + city;
        }
    }

    record Confirmation(String question) {}

    ChatAgent agent(StreamingChatModel model, ContentRetriever guides) {
        LangChain4j.Request request = LangChain4j.request(model)
                .tools(new Weather(), LangChain4j.clientTool("confirm", "Asks the user", Confirmation.class))
                .parameters(ChatRequestParameters.builder().temperature(0.2).build())
                .retriever(guides);
        return LangChain4j.agent(turn -> request.system("You help " + turn.user() + " plan trips."));
    }
}

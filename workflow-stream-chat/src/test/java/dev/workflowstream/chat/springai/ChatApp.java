package dev.workflowstream.chat.springai;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class ChatApp {

    record Confirmation(String question) {}

    @Bean
    public Chat chat(ChatClient.Builder builder) {
        ChatClient client = builder.defaultSystem("You help people plan trips.")
                .defaultTools(new Weather(), SpringAi.clientTool("confirm", "Asks the user", Confirmation.class))
                .build();
        return Chat.of(SpringAi.agent(client), ChatAccess.owner());
    }

    static class Weather {

        @Tool(description = "Gives tomorrow's weather in a city")
        String forecast(String city) {
            return "Sunny in " + city;
        }
    }

    public static void main(String[] args) {
        SpringApplication.run(ChatApp.class, args);
    }
}

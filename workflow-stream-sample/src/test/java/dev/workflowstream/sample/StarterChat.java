package dev.workflowstream.sample;

import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.examples.AiSdkController;
import java.util.Map;
import java.util.UUID;
import org.springframework.context.annotation.Bean;
import org.springframework.web.method.HandlerTypePredicate;
import org.springframework.web.servlet.config.annotation.PathMatchConfigurer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import reactor.core.publisher.Flux;

/** Adds the example that uses the starter alone to a node, under {@code /starter}. */
class StarterChat implements WebMvcConfigurer {

    @Override
    public void configurePathMatch(PathMatchConfigurer paths) {
        paths.addPathPrefix("/starter", HandlerTypePredicate.forAssignableType(AiSdkController.class));
    }

    @Bean
    AiSdkController aiSdkController(StreamReader reader, StreamWriter writer, SimulatedAgent agent) {
        return new AiSdkController(reader, writer, new PartsAgent(agent));
    }

    private record PartsAgent(SimulatedAgent agent) implements AiSdkController.Agent {

        @Override
        public Flux<String> tokens(String prompt) {
            return agent.tokens(prompt);
        }

        @Override
        public Flux<Map<String, Object>> parts(String prompt) {
            return Flux.concat(
                    Flux.just(
                            Map.of(
                                    "type",
                                    "start",
                                    "messageId",
                                    UUID.randomUUID().toString()),
                            Map.of(
                                    "type",
                                    "tool-input-available",
                                    "toolCallId",
                                    "1",
                                    "toolName",
                                    "measure",
                                    "input",
                                    prompt),
                            Map.of("type", "tool-output-available", "toolCallId", "1", "output", prompt.length()),
                            Map.of("type", "text-start", "id", "answer")),
                    tokens(prompt).map(token -> Map.of("type", "text-delta", "id", "answer", "delta", token)),
                    Flux.just(Map.of("type", "text-end", "id", "answer"), Map.of("type", "finish")));
        }
    }
}

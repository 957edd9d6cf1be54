package dev.workflowstream.benchmarks.scenarios;

import static dev.workflowstream.benchmarks.harness.Shown.MANUAL;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.workflowstream.benchmarks.contenders.InstantModel;
import dev.workflowstream.benchmarks.harness.Comparison;
import dev.workflowstream.benchmarks.harness.Text;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.langchain4j.LangChain4j;
import dev.workflowstream.chat.springai.SpringAi;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;
import reactor.core.publisher.Flux;
import tools.jackson.databind.json.JsonMapper;

/** What each adapter adds to its library's bare OpenAI client. Nothing is stored. */
public record Adapters(Lab lab) {

    public void run() throws Exception {
        compare("each of 2,000 tokens", 1, 2000, Unit.lower("µs"));
        compare("first token in a new chat", 1, 3, Unit.MILLIS);
        compare("first token in a chat of 49", 49, 3, Unit.MILLIS);
    }

    private void compare(String work, int messages, int count, Unit unit) throws Exception {
        List<String> tokens = List.of(Text.start(4 * count).split("(?<=\\G.{4})"));
        List<ChatMessage> history = IntStream.range(0, messages)
                .mapToObj(i -> i % 2 == 0
                        ? ChatMessage.user("m" + i, Text.start(120))
                        : ChatMessage.assistant("m" + i, Text.start(1800)))
                .toList();
        Turn turn = new Turn("chat", null, history, JsonMapper.shared().createObjectNode());
        List<Message> prompt = SpringAi.messages(history);
        try (InstantModel model = new InstantModel(tokens)) {
            ChatClient client = ChatClient.create(OpenAiChatModel.builder()
                    .options(OpenAiChatOptions.builder()
                            .baseUrl(model.url())
                            .apiKey("none")
                            .model("instant")
                            .build())
                    .build());
            StreamingChatModel other = OpenAiStreamingChatModel.builder()
                    .baseUrl(model.url())
                    .apiKey("none")
                    .modelName("instant")
                    .build();
            List<Flux<String>> sides = List.of(
                    textOf(SpringAi.agent(client), turn),
                    Flux.defer(() -> client.prompt().messages(prompt).stream().content()),
                    textOf(LangChain4j.agent(other), turn),
                    bare(other, history));
            List<Double> medians = Timing.inTurns(
                    Duration.ofSeconds(lab.options.seconds(20)),
                    sides.stream()
                            .<Callable<Double>>map(side -> () -> time(side, tokens, unit.equals(Unit.MILLIS)))
                            .toList());
            for (int side : List.of(0, 2)) {
                lab.compare(MANUAL, (side == 0 ? "Spring AI, " : "LangChain4j, ") + work, unit, () -> medians.get(side))
                        .against("the bare client", Comparison.NO_TARGET, () -> medians.get(side + 1))
                        .runOnce();
            }
        }
    }

    /** Milliseconds to the first token, or else microseconds for each. */
    private static double time(Flux<String> answer, List<String> expected, boolean toFirst) {
        List<String> tokens = new ArrayList<>();
        long[] first = {0};
        long began = System.nanoTime();
        answer.filter(StringUtils::hasLength)
                .doOnNext(token -> {
                    first[0] = tokens.isEmpty() ? System.nanoTime() : first[0];
                    tokens.add(token);
                })
                .blockLast(Timing.PATIENCE);
        long ended = System.nanoTime();
        Assert.state(tokens.equals(expected), "A wrong answer");
        return toFirst ? (first[0] - began) / 1e6 : (ended - began) / 1e3 / tokens.size();
    }

    private static Flux<String> textOf(ChatAgent agent, Turn turn) {
        return Flux.<Part>defer(() -> Flux.from(agent.answer(turn)))
                .ofType(Part.Text.class)
                .map(Part.Text::text);
    }

    private static Flux<String> bare(StreamingChatModel model, List<ChatMessage> history) {
        List<dev.langchain4j.data.message.ChatMessage> prompt = history.stream()
                .map(each -> each.role() == ChatMessage.Role.USER
                        ? UserMessage.from(each.text())
                        : AiMessage.from(each.text()))
                .toList();
        return Flux.create(sink -> model.chat(prompt, new StreamingChatResponseHandler() {
            @Override
            public void onPartialResponse(String token) {
                sink.next(token);
            }

            @Override
            public void onCompleteResponse(ChatResponse response) {
                sink.complete();
            }

            @Override
            public void onError(Throwable error) {
                sink.error(error);
            }
        }));
    }
}

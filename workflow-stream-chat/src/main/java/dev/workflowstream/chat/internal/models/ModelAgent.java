package dev.workflowstream.chat.internal.models;

import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/** The agent of an adapter, which gives it a model for each attempt. */
public record ModelAgent(Function<Turn, Model> models) implements ChatAgent {

    @Override
    public Flux<Part> answer(Turn turn) {
        return Flux.create(sink -> new ToolLoop(turn, models.apply(turn), sink).start());
    }
}

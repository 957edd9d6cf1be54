package dev.workflowstream.chat.langchain4j;

import static java.util.Objects.requireNonNullElse;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.models.Conversation;
import dev.workflowstream.chat.internal.models.Ending;
import dev.workflowstream.chat.internal.models.Model;
import dev.workflowstream.chat.internal.models.ToolJson;
import dev.workflowstream.chat.internal.tools.ToolRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;
import reactor.core.publisher.Flux;
import reactor.util.context.ContextView;

/** One call of a {@code StreamingChatModel}. */
final class ModelCall implements Model.Call {

    private final LangChain4j.Request request;
    private final List<Conversation.Message> prompt;
    private final Tools tools;
    private final Supplier<Retrieval> retrieval;
    private final ModelResponse response;
    private volatile boolean isSent;
    private volatile List<Part.ToolCall> calls = List.of();

    private ModelCall(
            LangChain4j.Request request,
            List<Conversation.Message> prompt,
            Tools tools,
            Supplier<Retrieval> retrieval) {
        this.request = request;
        this.prompt = prompt;
        this.tools = tools;
        this.retrieval = retrieval;
        this.response = new ModelResponse(tools::runsOnClient);
    }

    /** All calls of an attempt share its tools and its documents. */
    static Model modelOf(LangChain4j.Request request, Turn turn) {
        Tools tools = new Tools(request.tools, request.maxToolCalls, turn);
        Supplier<Retrieval> retrieval = SingletonSupplier.of(() -> Retrieval.of(request.retriever, turn))::obtain;
        return prompt -> new ModelCall(request, prompt, tools, retrieval);
    }

    @Override
    public Flux<Part> parts() {
        return Flux.defer(() -> Flux.fromIterable(retrieval.get().sources())).concatWith(Flux.defer(this::send));
    }

    private Flux<Part> send() {
        ChatRequest whole = ChatRequest.builder()
                .messages(PromptMessages.of(request.system, retrieval.get().addTo(prompt), request.model.provider()))
                .parameters(request.parameters)
                .toolSpecifications(tools.specifications())
                .build();
        isSent = true;
        return ModelEvents.of(request.model, whole)
                .hide() // Or an error would overtake the events in the queue.
                .concatMapIterable(response::read)
                .onErrorMap(error -> ClientErrors.explain(error, response.hasBegun()));
    }

    @Override
    public List<Part.Usage> usage() {
        return isSent ? List.of(response.usage()) : List.of();
    }

    @Override
    public Ending ending() {
        return response.ending();
    }

    /** A signature is for the whole message, so it comes first, where it stays if a call is left out. */
    @Override
    public List<Part> toolCalls() {
        List<Part> parts = new ArrayList<>();
        Signatures.of(response.message(), request.model.provider()).ifPresent(parts::add);
        for (ToolExecutionRequest call : response.message().toolExecutionRequests()) {
            String name = requireNonNullElse(call.name(), "");
            parts.add(new Part.ToolCall(
                    requireNonNullElse(call.id(), ""),
                    name,
                    ToolJson.input(call.arguments()),
                    tools.runsOnClient(name)));
        }
        calls = parts.stream()
                .filter(Part.ToolCall.class::isInstance)
                .map(Part.ToolCall.class::cast)
                .toList();
        return parts;
    }

    @Override
    public void resume(List<Part.ToolCall> left, ContextView context) {
        calls = left;
    }

    @Override
    public Optional<ToolRules> rules(String tool) {
        return tools.rules(tool);
    }

    @Override
    public Output run(Part.ToolCall call, boolean isApproved) throws Exception {
        return new Output(ToolJson.output(tools.run(call)), tools.returnImmediately(calls));
    }
}

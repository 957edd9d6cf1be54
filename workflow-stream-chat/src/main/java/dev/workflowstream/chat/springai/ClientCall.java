package dev.workflowstream.chat.springai;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.models.Documents;
import dev.workflowstream.chat.internal.models.Ending;
import dev.workflowstream.chat.internal.models.Model;
import dev.workflowstream.chat.internal.models.PageTool;
import dev.workflowstream.chat.internal.models.ToolJson;
import dev.workflowstream.chat.internal.tools.ToolRules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClient.ChatClientRequestSpec;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.DefaultAroundAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.MemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.part.ToolCallPart;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.document.Document;
import org.springframework.core.Ordered;
import org.springframework.util.CollectionUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import reactor.util.context.ContextView;

/**
 * One model call through a {@code ChatClient}. What is shown comes from the end of the chain, where the app's advisors
 * have had their say. The tools, the usage and the ending come from beside the model, and the calls are kept from Spring
 * AI's own tool loop.
 */
final class ClientCall implements Model.Call {

    /** Where Spring AI's two RAG advisors put their documents. */
    private static final List<String> DOCUMENTS = List.of("rag_document_context", "qa_retrieved_documents");

    private final ChatClientRequestSpec spec;
    private final List<Message> prompt;
    private final ClientTools tools;
    private final Provider provider = new Provider();

    /** None if an advisor answers in the model's place, and several if it asks again. */
    private final List<ModelResponse> responses = new CopyOnWriteArrayList<>();

    /** Null unless the model is not to be asked. */
    private volatile Sinks.@Nullable One<Boolean> toolsFound;

    private ClientCall(ChatClientRequestSpec spec, List<Message> prompt, Turn turn) {
        this.spec = spec;
        this.prompt = prompt;
        this.tools = new ClientTools(PageTool.declaredIn(turn));
    }

    /** All calls of an attempt use the one request that the app has made for it. */
    static Model modelOf(ChatClientRequestSpec spec, Turn turn) {
        AtomicReference<ClientCall> current = new AtomicReference<>();
        spec.advisors(
                        new Advice(
                                "workflow-stream chat",
                                Ordered.HIGHEST_PRECEDENCE,
                                (request, chain) ->
                                        requireNonNull(current.get()).first(request, chain)),
                        new Advice(
                                "workflow-stream model call",
                                Ordered.LOWEST_PRECEDENCE - 1,
                                (request, chain) ->
                                        requireNonNull(current.get()).last(request, chain)))
                .advisors(advisors -> advisors.param(MemoryAdvisor.CONVERSATION_ID, turn.chatId()));
        return prompt ->
                requireNonNull(current.updateAndGet(ended -> new ClientCall(spec, PromptMessages.of(prompt), turn)));
    }

    @Override
    public Flux<Part> parts() {
        Tokens tokens = new Tokens(tools::runsOnClient);
        return spec.stream()
                .chatClientResponse()
                .index()
                .hide() // Or an error would overtake the chunks in Spring AI's queue.
                .concatMapIterable(chunk -> chunk.getT1() == 0
                        ? Stream.concat(
                                        sources(chunk.getT2()),
                                        tokens.of(chunk.getT2().chatResponse()).stream())
                                .toList()
                        : tokens.of(chunk.getT2().chatResponse()))
                .concatWith(Flux.defer(() -> Flux.fromIterable(tokens.end())))
                .onErrorMap(provider::explain);
    }

    @Override
    public List<Part.Usage> usage() {
        return responses.stream().map(ModelResponse::usage).toList();
    }

    @Override
    public Ending ending() {
        return decided().map(ModelResponse::ending).orElse(Ending.WHOLE);
    }

    @Override
    public List<Part> toolCalls() {
        List<Part> parts = new ArrayList<>();
        for (ToolCallPart part : decided().map(ModelResponse::toolCalls).orElse(List.of())) {
            AssistantMessage.ToolCall call = part.toolCall();
            parts.add(new Part.ToolCall(
                    requireNonNullElse(call.id(), ""),
                    call.name(),
                    ToolJson.input(call.arguments()),
                    tools.runsOnClient(call.name())));
            Signatures.of(part).ifPresent(parts::add);
        }
        return parts;
    }

    @Override
    public void resume(List<Part.ToolCall> calls, ContextView context) {
        // The advisors may add tools, so the request goes through them, and is cancelled before it reaches the model.
        Sinks.One<Boolean> found = Sinks.one();
        toolsFound = found;
        spec.stream()
                .chatClientResponse()
                .takeUntilOther(found.asMono())
                .contextWrite(context)
                .blockLast();
    }

    @Override
    public Optional<ToolRules> rules(String tool) {
        return tools.rules(tool);
    }

    @Override
    public Output run(Part.ToolCall call, boolean isApproved) throws NotApproved {
        return tools.run(call, isApproved);
    }

    @Override
    public void abort() {
        provider.abort();
    }

    /** The prompt has the history already. A memory would add it again, with the answers that were edited away. */
    private Flux<ChatClientResponse> first(ChatClientRequest request, StreamAdvisorChain chain) {
        List<StreamAdvisor> all = chain.getStreamAdvisors();
        tools.findManagerIn(all);
        List<Message> messages = Stream.concat(request.prompt().getInstructions().stream(), prompt.stream())
                .toList();
        ChatClientRequest whole = request.mutate()
                .prompt(new Prompt(messages, request.prompt().getOptions()))
                .build();
        if (all.stream().noneMatch(MemoryAdvisor.class::isInstance)) {
            return chain.nextStream(whole);
        }
        List<StreamAdvisor> rest = new ArrayList<>(all);
        rest.removeIf(
                advisor -> advisor instanceof MemoryAdvisor || (advisor instanceof Advice own && own.order() < 0));
        Collections.reverse(rest); // Of two advisors with the same order, the one that is pushed last comes first.
        return DefaultAroundAdvisorChain.builder(chain.getObservationRegistry())
                .pushAll(rest)
                .build()
                .nextStream(whole);
    }

    private Flux<ChatClientResponse> last(ChatClientRequest request, StreamAdvisorChain chain) {
        return Flux.deferContextual(context -> {
            Prompt offered = tools.offerIn(request.prompt(), context);
            Sinks.One<Boolean> found = toolsFound;
            if (found != null) {
                var unused = found.tryEmitValue(true);
                return Flux.never();
            }
            ModelResponse response = new ModelResponse(request.prompt().getOptions());
            responses.add(response);
            return provider.send(request.mutate().prompt(offered).build(), chain)
                    .map(response::read)
                    .doOnComplete(response::complete)
                    .onErrorMap(response::fail);
        });
    }

    /** Empty if the answer is an advisor's. */
    private Optional<ModelResponse> decided() {
        return Optional.ofNullable(CollectionUtils.lastElement(responses)).filter(ModelResponse::isDecided);
    }

    private static Stream<Part> sources(ChatClientResponse response) {
        return DOCUMENTS.stream()
                .flatMap(key -> response.context().get(key) instanceof List<?> found ? found.stream() : Stream.empty())
                .flatMap(each -> each instanceof Document document
                        ? Stream.of(Documents.toSource(document.getId(), document.getMetadata()))
                        : Stream.empty());
    }
}

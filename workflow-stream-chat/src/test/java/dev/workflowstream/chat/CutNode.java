package dev.workflowstream.chat;

import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.output.FinishReason;
import dev.workflowstream.chat.CutTurn.Step;
import dev.workflowstream.chat.internal.history.Effect;
import dev.workflowstream.chat.langchain4j.LangChain4j;
import dev.workflowstream.testing.Apps;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.WebApplicationType;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** A node whose agent and tools play each chat's {@link CutTurn}. */
final class CutNode {

    final boolean handsOver;
    final ChatNode node;
    final ChatAnswers answers;

    private final String name;
    private final Map<String, CutTurn> turns;

    CutNode(String name, boolean handsOver, Apps apps, Map<String, CutTurn> turns, Object... parts) {
        this.name = name;
        this.handsOver = handsOver;
        this.turns = turns;
        ChatTool.Body pay = input -> pay(input.path("order").asString());
        Chat.Builder chat = Chat.builder(this::answer, ChatAccess.owner())
                .tools(
                        ChatTool.of("own_ordinary", pay),
                        ChatTool.of("own_idempotent", pay).idempotent(),
                        ChatTool.of("own_transactional", pay).transactional(),
                        ChatTool.of("own_before", input -> before()).idempotent())
                .requiringApprovalFor(
                        (turn, call) -> turns.get(turn.chatId()).plan.verdict() != CutTurn.Verdict.NOT_NEEDED)
                .retry(Retry.fixedDelay(3, Duration.ofMillis(1)));
        node = ChatNode.start(
                apps,
                WebApplicationType.SERVLET,
                (handsOver ? chat.handingOverWithin(Duration.ofMinutes(1)) : chat).build(),
                "workflow.stream.lease-time=3s",
                "spring.datasource.hikari.maximum-pool-size=26",
                parts);
        answers = node.bean(ChatAnswers.class);
    }

    private Flux<Part> answer(Turn asked) {
        CutTurn turn = turns.get(asked.chatId());
        Mono<Part> failure = Mono.fromFuture(turn.failure, true)
                .flatMap(now ->
                        turn.hasFailed.compareAndSet(false, true) ? Mono.error(new IOException("cut")) : Mono.never());
        Flux<Part> parts = turn.plan.hasLibrary()
                ? Flux.from(LangChain4j.agent(new Model(turn), new Tools()).answer(asked))
                : Mono.fromFuture(
                                respond(
                                        turn,
                                        !asked.history()
                                                .get(asked.history().size() - 1)
                                                .parts(Part.ToolResult.class)
                                                .isEmpty()),
                                true)
                        .flatMapIterable(calls ->
                                calls.isEmpty() ? List.<Part>of(new Part.Text("Done")) : List.<Part>copyOf(calls));
        return parts.takeUntilOther(failure);
    }

    /** The calls of the model's next response. Each time that it is asked for them, it makes up another order. */
    private static CompletableFuture<List<Part.ToolCall>> respond(CutTurn turn, boolean hasResults) {
        if (hasResults) {
            CompletableFuture<Boolean> held = turn.at(Step.NEXT_MODEL_CALL);
            turn.isAboutToEnd |= held.isDone();
            return held.thenCompose(now -> turn.mayEnd).thenApplyAsync(now -> List.of());
        }
        Part.ToolCall pay = Part.ToolCall.of(
                "pay", turn.plan.tool(), Map.of("order", UUID.randomUUID().toString()));
        Part.ToolCall before = Part.ToolCall.of("before", turn.plan.hasLibrary() ? "before" : "own_before", Map.of());
        return turn.at(Step.CALL)
                .thenApplyAsync(now -> turn.plan.step() == Step.RECORD ? List.of(before, pay) : List.of(pay));
    }

    /** No code of an app runs between a decision and the record, except for an earlier tool of the same step. */
    private String before() {
        turns.get(ToolInvocation.current().turn().chatId()).at(Step.RECORD).join();
        return "ready";
    }

    private String pay(String order) {
        ToolInvocation invocation = ToolInvocation.current();
        CutTurn turn = turns.get(invocation.turn().chatId());
        boolean isRepeat = !turn.runs.isEmpty();
        turn.runs.add(new CutTurn.Run(
                invocation.key(), invocation.callId(), order, invocation.turn().owner(), invocation.approver()));
        turn.ranOn.add(this);
        boolean isTransactional = turn.plan.effect() == Effect.TRANSACTIONAL;
        if (isTransactional) {
            turn.openTransactions.incrementAndGet();
            TransactionSynchronizationManager.registerSynchronization(new AroundCommit(turn));
        }
        turn.at(Step.EFFECT).join();
        if (isTransactional) {
            node.update("insert into {schema}.payment values (?)", turn.chatId);
        }
        turn.at(Step.RESULT).join();
        Thread.interrupted(); // A tool may swallow it.
        if (isRepeat && turn.failsWhenRepeated) {
            throw new ToolFailure("Declined");
        }
        return "paid";
    }

    @Override
    public String toString() {
        return name;
    }

    private record AroundCommit(CutTurn turn) implements TransactionSynchronization {

        @Override
        public void beforeCommit(boolean readOnly) {
            turn.at(Step.COMMIT).join();
        }

        @Override
        public void afterCommit() {
            turn.at(Step.RETURN).join();
        }

        @Override
        public void afterCompletion(int status) {
            turn.openTransactions.decrementAndGet();
        }
    }

    final class Tools {

        @Tool
        String ordinary(@P(name = "order") String order) {
            return pay(order);
        }

        @Tool
        @IdempotentTool
        String idempotent(@P(name = "order") String order) {
            return pay(order);
        }

        @Tool
        @TransactionalTool
        String transactional(@P(name = "order") String order) {
            return pay(order);
        }

        @Tool
        @IdempotentTool
        String before() {
            return CutNode.this.before();
        }
    }

    private record Model(CutTurn turn) implements StreamingChatModel {

        @Override
        public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
            var unused = respond(turn, request.messages().size() > 1).thenAccept(calls -> {
                List<ToolExecutionRequest> requests = calls.stream()
                        .map(call -> ToolExecutionRequest.builder()
                                .id(call.id())
                                .name(call.name())
                                .arguments(call.input().toString())
                                .build())
                        .toList();
                if (calls.isEmpty()) {
                    handler.onPartialResponse("Done");
                }
                handler.onCompleteResponse(ChatResponse.builder()
                        .aiMessage(calls.isEmpty() ? AiMessage.from("Done") : AiMessage.from(requests))
                        .finishReason(calls.isEmpty() ? FinishReason.STOP : FinishReason.TOOL_EXECUTION)
                        .build());
            });
        }
    }
}

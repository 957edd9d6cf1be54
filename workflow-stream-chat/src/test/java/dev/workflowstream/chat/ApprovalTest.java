package dev.workflowstream.chat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.chat.ChatPage.Response;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Tools that wait for a person, with an agent of the app's own. */
class ApprovalTest extends ChatFixture {

    private static final ChatUser MANAGER = ChatUser.named("manager");

    private final List<String> paid = new CopyOnWriteArrayList<>();
    private final List<ToolInvocation> runs = new CopyOnWriteArrayList<>();
    private final BlockingQueue<EndedAnswer> ended = new LinkedBlockingQueue<>();
    private ChatAnswers answers;

    @Override
    void configure(Chat.Builder chat) {
        ChatTool.Body pay = input -> {
            runs.add(ToolInvocation.current());
            paid.add(input.path("amount").asString() + (ChatNode.TRACE.get() == null ? " without context" : ""));
            return "paid";
        };
        chat.tools(ChatTool.of("refund", pay).needingApproval(), ChatTool.of("tip", pay))
                .requiringApprovalFor(
                        (turn, call) -> call.input().path("amount").asInt() > 100)
                .approvalTimeout(Duration.ofDays(1))
                .afterAnswer(ended::add);
    }

    @BeforeEach
    void forget() {
        answers = node.bean(ChatAnswers.class);
        paid.clear();
        runs.clear();
    }

    @Test
    void theAnswerEndsAtTheRequestAndNothingRuns() {
        script.add(Flux.just(refund("c", 5)));

        Response response = page.ask("q", "Refund");

        assertThat(response.types()).containsSubsequence("tool-input-available", "tool-approval-request", "finish");
        assertThat(answer().at("/metadata/state").asString()).isEqualTo("COMPLETED");
        assertThat(answer().at("/parts/1/approval/id").asString())
                .isEqualTo(response.values("approvalId").get(0));
        assertThat(paid).isEmpty();
        await().until(() -> ended.stream().anyMatch(end -> end.approvals().equals(waiting())));
    }

    @Test
    void anApprovalRunsTheStoredInputAndContinuesTheMessage() {
        ObjectNode forged = (ObjectNode) pause(refund("c", 5));
        forged.withObject("/parts/1/input").put("amount", 5000);

        Response response = page.decide(forged, true);

        assertThat(response.types())
                .containsSubsequence("start", "tool-output-available", "start-step", "text-delta", "finish");
        assertThat(response.messageId()).isEqualTo(forged.path("id").asString());
        assertThat(paid).containsExactly("5");
        assertThat(answer().at("/parts/1/approval/by").asString()).isEqualTo("owner");
        assertThat(turns.get(1).history().get(1).parts(Part.ToolResult.class))
                .containsExactly(Part.ToolResult.of("c", "paid"));
    }

    @Test
    void aDeniedToolCannotBeApprovedAfterwards() {
        JsonNode asked = pause(refund("c", 5));

        assertThat(page.decide(asked, false).types()).contains("tool-output-denied", "finish");

        page.decide(asked, true).isRefused(409, "denied already");
        assertThat(answer().at("/parts/1/state").asString()).isEqualTo("output-denied");
        assertThat(paid).isEmpty();
    }

    @Test
    void tabsThatApproveAtOnceRunTheToolOnceAndAllSeeItsResult() {
        JsonNode asked = pause(refund("c", 5));

        List<Response> tabs = Flux.range(0, 8)
                .flatMap(tab ->
                        Mono.fromCallable(() -> page.decide(asked, true)).subscribeOn(Schedulers.boundedElastic()))
                .collectList()
                .block();

        assertThat(tabs).allSatisfy(tab -> assertThat(tab.values("output")).containsExactly("paid"));
        assertThat(paid).hasSize(1);
        assertThat(turns).hasSize(2);
    }

    @Test
    void aForgedOrMalformedDecisionChangesNothing() {
        JsonNode asked = pause(refund("c", 5));
        String id = waiting().get(0).id();

        respond(asked, "c", Map.of("id", id + "x", "approved", true)).isRefused(404, "no such request");
        respond(asked, "other", Map.of("id", id, "approved", true)).isRefused(400, "not that of this tool call");
        respond(asked, "c", Map.of("id", id, "approved", "yes")).isRefused(400, "true or false");
        respond(asked, "c", Map.of("approved", true)).isRefused(400, "'id'");
        respond(asked, "c", Map.of("id", id, "approved", false, "reason", "x".repeat(1001)))
                .isRefused(400, "1,000");
        page.submit(withResult(asked.path("id").asString(), "c", "paid")).isRefused(409, "No tool call");
        node.page(newName(), "owner").decide(asked, true).isRefused(404, "no such request");
        node.page(page.chatId(), "stranger").decide(asked, true).isRefused(403, "may not");

        assertThat(answer()).isEqualTo(asked);
        assertThat(paid).isEmpty();
    }

    @Test
    void anAgentCannotApproveItsOwnCall() {
        script.add(Flux.just(
                refund("c", 5), new Part.Approval("a", "c", Part.Approval.Status.APPROVED, null, null, null)));

        assertThat(page.ask("q", "Refund").types()).endsWith("error");
        assertThat(paid).isEmpty();
    }

    @Test
    void theChatsRuleCanAskForMore() {
        pause(
                Part.ToolCall.of("small", "tip", Map.of("amount", 1)),
                Part.ToolCall.of("large", "tip", Map.of("amount", 101)));

        assertThat(paid).containsExactly("1");
        assertThat(waiting()).extracting(Part.Approval::callId).containsExactly("large");
    }

    @Test
    void anotherUserDecidesWithoutLendingTheAnswerTheirRights() {
        script.add(Flux.just(refund("c", 5)));
        page.send(Map.of("model", "large"), ChatPage.question("q", "Refund")).events();
        alsoAdmitted = request -> request.action() == ChatAccess.Action.APPROVE;

        node.page(page.chatId(), "manager").decide(answer(), true).events();

        assertThat(paid).containsExactly("5 without context");
        assertThat(runs.get(0).approver()).isEqualTo(MANAGER);
        assertThat(runs.get(0).turn().owner()).isEqualTo(ChatUser.named("owner"));
        assertThat(turns.get(1).user()).isEqualTo("owner");
        assertThat(turns.get(1).request().path("model").asString()).isEqualTo("large");
    }

    @Test
    void javaDecidesOneCallAtATimeAndTheLastDecisionGoesOn() {
        pause(refund("a", 1), refund("b", 2));
        List<Part.Approval> both = waiting();

        answers.deny(page.chatId(), both.get(0).id(), MANAGER, "Too late");
        assertThat(turns).hasSize(1);
        answers.approve(page.chatId(), both.get(1).id(), MANAGER);
        answers.approve(page.chatId(), both.get(1).id(), MANAGER);

        assertThat(page.resume().types()).endsWith("finish");
        assertThat(paid).containsExactly("2 without context");
        assertThat(turns.get(1)
                        .history()
                        .get(1)
                        .parts(Part.ToolResult.class)
                        .get(0)
                        .text())
                .endsWith("Reason: Too late");
        assertThatThrownBy(() -> answers.approve(page.chatId(), both.get(0).id(), MANAGER))
                .hasMessageContaining("denied already");
        assertThatThrownBy(() -> answers.approve(page.chatId(), "nonsense", MANAGER))
                .isInstanceOf(NoSuchElementException.class);
    }

    @Test
    void anApprovedCallThatWaitsForAnotherIsNotShownAsFailed() {
        JsonNode asked = pause(refund("a", 1), refund("b", 2));

        Response response = respond(asked, "a", Map.of("id", waiting().get(0).id(), "approved", true));

        assertThat(response.types()).doesNotContain("tool-output-error").endsWith("finish");
        assertThat(page.resume().types()).doesNotContain("tool-output-error");
        assertThat(paid).isEmpty();
    }

    @Test
    void noEditRemovesAnotherUsersDecision() {
        pause(refund("c", 5));
        answers.approve(page.chatId(), waiting().get(0).id(), MANAGER);
        page.resume().events();

        page.regenerate("q", "Refund").isRefused(409, "decision of theirs");
    }

    @Test
    void noEditRemovesAnotherUsersDecisionFarBackEither() {
        pause(refund("c", 5));
        answers.deny(page.chatId(), waiting().get(0).id(), MANAGER, "No\0");
        page.resume().events();
        history.append(
                page.chatId(),
                "owner",
                IntStream.range(0, 60)
                        .mapToObj(n -> ChatMessage.assistant("later" + n, "More"))
                        .toList());

        page.edit("q", "Refund more").isRefused(409, "decision of theirs");
    }

    @Test
    void aUserCanEditAwayTheirOwnDecision() {
        page.decide(pause(refund("c", 5)), false).events();

        assertThat(page.edit("q", "Never mind").text()).isEqualTo("re: Never mind");
    }

    @Test
    void whatJavaStartsHasNothingOfItsThreadsContextEvenIfReactorPropagatesIt() {
        pause(refund("c", 5));
        ChatNode.TRACE.set("manager");
        Hooks.enableAutomaticContextPropagation();
        try {
            answers.approve(page.chatId(), waiting().get(0).id(), MANAGER);
            page.resume().events();
            script.add(Flux.just(Part.ToolCall.of("t", "tip", Map.of("amount", 1))));
            answers.ask(page.chatId(), ChatMessage.user("job", "Tip"));
            page.resume().events();
        } finally {
            Hooks.disableAutomaticContextPropagation();
            ChatNode.TRACE.remove();
        }

        assertThat(paid).containsExactly("5 without context", "1 without context");
    }

    @Test
    void anAgentThatKeepsCallingItsToolIsStopped() {
        IntStream.range(0, 41).forEach(n -> script.add(Flux.just(Part.ToolCall.of("t", "tip", Map.of("amount", 1)))));

        page.ask("q", "Tip").events();

        assertThat(answer().at("/metadata/failure").asString()).isEqualTo("TOOL_LIMIT");
        assertThat(paid).hasSize(40);
        assertThat(runs).extracting(ToolInvocation::key).doesNotHaveDuplicates();
    }

    @Test
    void javaCannotDecideInATransaction() {
        pause(refund("c", 5));
        String id = waiting().get(0).id();

        assertThatThrownBy(() -> node.bean(TransactionTemplate.class)
                        .executeWithoutResult(status -> answers.approve(page.chatId(), id, MANAGER)))
                .hasMessageContaining("after the commit");
    }

    @Test
    void aDecisionSurvivesTheFailureOfItsRun() {
        JsonNode asked = pause(refund("c", 5));
        script.add(Flux.error(new SecurityException()));
        assertThat(page.decide(asked, true).types()).endsWith("error");

        Response again = page.decide(asked, true);

        assertThat(again.values("output")).containsExactly("paid");
        assertThat(again.types()).endsWith("finish");
        assertThat(paid).hasSize(1);
    }

    @Test
    void theUsersNextQuestionWithdrawsTheRequest() {
        JsonNode asked = pause(refund("c", 5));

        page.ask("next", "Never mind").events();

        page.decide(asked, true).isRefused(409, "expired");
        assertThat(page.messages("").at("/1/parts/1/state").asString()).isEqualTo("output-denied");
        assertThat(paid).isEmpty();
    }

    @Test
    void aRequestThatWasRegeneratedAwayIsGone() {
        JsonNode asked = pause(refund("c", 5));

        page.regenerate("q", "Refund").events();

        page.decide(asked, true).isRefused(404, "no such request");
    }

    @Test
    void theAppsMessagesAndQuestionsDisturbNoRequest() {
        JsonNode asked = pause(refund("c", 5));
        history.append(
                page.chatId(),
                null,
                List.of(ChatMessage.assistant("note", "Looking").by(MANAGER)));
        Sinks.Many<Part> report = held("Report");
        answers.ask(page.chatId(), ChatMessage.user("job", "Sum up").by(ChatUser.named("owner")));
        page.resume().until("text-delta");

        Response continued = page.decide(asked, true).until("start");
        assertThat(paid).isEmpty();
        assertThat(turns.get(1)
                        .history()
                        .get(1)
                        .parts(Part.ToolResult.class)
                        .get(0)
                        .text())
                .contains("has not run yet");
        report.tryEmitComplete().orThrow();

        assertThat(continued.text()).isEqualTo("re: Refund");
        assertThat(page.texts()).containsExactly("Refund", "re: Refund", "Looking", "Sum up", "Report");
        assertThat(paid).hasSize(1);
    }

    @Test
    void aPagesResultFindsItsAnswerBehindAnotherMessageAndKeepsTheFirstFields() {
        script.add(Flux.just(Part.ToolCall.forClient("c", "locate", Map.of())));
        String answerId = page.send(Map.of("model", "large", "state", 1), ChatPage.question("q", "Where?"))
                .messageId();
        history.append(
                page.chatId(),
                null,
                List.of(ChatMessage.assistant("note", "Hello").by(MANAGER)));

        Response continued = page.send(
                Map.of("state", 2),
                withResult(answerId, "c", "Oslo"),
                page.messages("").get(2));

        assertThat(continued.messageId()).isEqualTo(answerId);
        assertThat(turns.get(1).request().path("model").asString()).isEqualTo("large");
        assertThat(turns.get(1).request().path("state").asInt()).isEqualTo(2);
    }

    @Test
    void aPagesResultWaitsForTheApprovalOfItsStep() {
        JsonNode asked = pause(Part.ToolCall.forClient("p", "locate", Map.of()), refund("c", 5));

        page.submit(withResult(asked.path("id").asString(), "p", "Oslo")).events();
        assertThat(turns).hasSize(1);
        page.decide(answer(), true).events();

        assertThat(turns.get(1).history().get(1).parts(Part.ToolResult.class)).hasSize(2);
    }

    @Test
    void atItsDeadlineTheAnswerGoesOnWithoutTheTool() {
        JsonNode asked = pause(refund("c", 5));
        node.update("""
                update {schema}.stored_part set body = regexp_replace(body::text, '"expiresAt":"20..', '"expiresAt":"2001')::json
                where chat_id = ?""", page.chatId());

        page.decide(asked, true).isRefused(409, "expired");
        node.update("update {schema}.stored_message set deadline = '2001-01-01' where chat_id = ?", page.chatId());

        await().until(() -> page.texts().contains("re: Refund"));
        assertThat(answer().at("/parts/1/state").asString()).isEqualTo("output-denied");
        assertThat(paid).isEmpty();
    }

    @Test
    void agUiGetsInterruptsAlsoAfterAReloadAndMustResumeThemAll() {
        script.add(Flux.just(refund("a", 1), refund("b", 2)));
        List<JsonNode> events = page.run("1", said("q", "Refund")).events();
        JsonNode outcome = events.get(events.size() - 1).path("outcome");
        assertThat(page.run("reload").events().get(2).path("outcome")).isEqualTo(outcome);
        List<String> ids = outcome.findValuesAsString("id");
        var yes = Map.of("interruptId", ids.get(0), "status", "resolved", "payload", Map.of("approved", true));

        resume(yes).isRefused(400, "every open interrupt");
        resume(yes, yes).isRefused(400, "two decisions");
        resume(Map.of("interruptId", "other", "status", "resolved", "payload", Map.of("approved", true)))
                .isRefused(404, "no such request");
        resume(Map.of(
                        "interruptId",
                        ids.get(0),
                        "status",
                        "resolved",
                        "payload",
                        Map.of("approved", true, "editedArgs", Map.of())))
                .isRefused(400, "cannot change");
        Response resumed = resume(yes, Map.of("interruptId", ids.get(1), "status", "cancelled"));

        assertThat(resumed.values("toolCallId")).containsExactly("b", "a");
        assertThat(resumed.types()).doesNotContain("MESSAGES_SNAPSHOT").endsWith("RUN_FINISHED");
        assertThat(paid).containsExactly("1");
    }

    private Response resume(Object... entries) {
        return page.post(
                "/api/ag-ui",
                Map.of(
                        "threadId",
                        page.chatId(),
                        "runId",
                        newName(),
                        "messages",
                        List.of(said("q", "Refund")),
                        "resume",
                        entries));
    }

    private Response respond(JsonNode answer, String callId, Map<String, ?> approval) {
        var part = Map.of(
                "type", "tool-refund", "toolCallId", callId, "state", "approval-responded", "approval", approval);
        return page.submit(Map.of("id", answer.path("id"), "role", "assistant", "parts", List.of(part)));
    }

    private JsonNode pause(Part... calls) {
        script.add(Flux.just(calls));
        page.ask("q", "Refund").events();
        return answer();
    }

    private JsonNode answer() {
        return page.messages("").get(1);
    }

    private List<Part.Approval> waiting() {
        return history.latest(page.chatId(), 50).get(1).waitingApprovals();
    }

    private static Part refund(String id, int amount) {
        return Part.ToolCall.of(id, "refund", Map.of("amount", amount));
    }
}

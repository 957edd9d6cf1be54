package dev.workflowstream.chat;

import static dev.workflowstream.chat.providers.Reply.calling;
import static dev.workflowstream.chat.providers.Reply.reply;
import static dev.workflowstream.chat.providers.Reply.saying;
import static dev.workflowstream.chat.providers.Reply.status;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.workflowstream.chat.ChatPage.Response;
import dev.workflowstream.chat.providers.MockProvider;
import dev.workflowstream.chat.providers.ModelRequest;
import dev.workflowstream.chat.providers.Reply;
import dev.workflowstream.chat.providers.Wire;
import dev.workflowstream.chat.providers.Wire.Ending;
import dev.workflowstream.testing.Apps;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.web.server.WebFilter;
import tools.jackson.databind.JsonNode;

/** What a chat does with any model: from its routes, through an adapter and a real client, to the provider's mock. */
abstract class ModelAcceptance extends ModelFixture {

    private static final String CONFIRM = "{\"question\":\"Now?\"}";
    private static final Duration SECOND = Duration.ofSeconds(1);

    /** What a provider or its client keeps from an adapter. */
    enum Gap {
        /** A tool's input comes whole. */
        TOOL_INPUT,
        /** The client's error has no headers. */
        RETRY_AFTER,
        /** The client closes the connection only when the next token comes. */
        CLOSE_IN_SILENCE,
        /** The client cannot close a connection on which no response has begun. */
        CLOSE_BEFORE_RESPONSE,
        /** The client passes a response's first chunk on only when the second comes. */
        FIRST_CHUNK,
        /** The client says nothing when a body ends early, so that looks like silence. */
        EARLY_END,
        /** After a whole tool call, the client hides whether the response ended early. */
        END_AFTER_CALL,
        /** After a whole tool call, the client hides the finish reason. */
        REASON_AFTER_CALL,
        /** The client refuses a PDF. */
        PDF
    }

    Set<Gap> gaps() {
        return Set.of();
    }

    /** The finish reasons that the client does not pass on. */
    Set<String> hiddenReasons() {
        return Set.of();
    }

    // Text, reasoning, files and usage

    @Test
    void reasoningAndTextAreShownTokenByToken() {
        CountDownLatch thoughtSeen = new CountDownLatch(1);
        CountDownLatch textSeen = new CountDownLatch(1);
        Response response = begin(
                "Weather in {city}?",
                begun().think("Hm")
                        .hold(thoughtSeen)
                        .think(", well")
                        .say("Wärm")
                        .hold(textSeen)
                        .say(" ")
                        .say("🙂"));

        response.until("reasoning-delta");
        thoughtSeen.countDown();
        response.until("text-delta");
        textSeen.countDown();

        assertThat(response.text()).isEqualTo("Hm, wellWärm 🙂");
        assertThat(values(parts("reasoning"), "text")).containsExactly("Hm, well");
        assertThat(outcome()).isEqualTo("COMPLETED: Wärm 🙂");
        assertThat(model.lastRequest().lines()).containsExactly("user: Weather in {city}?");
    }

    @Test
    void textInTheSameChunkAsAThoughtIsKept() {
        ask("Mix them?", reply().thinkAndSay("Risky", "Do NOT ").say("mix them"));

        assertThat(outcome()).isEqualTo("COMPLETED: Do NOT mix them");
        assertThat(values(parts("reasoning"), "text")).containsExactly("Risky");
    }

    @Test
    void thePromptHasTheHistoryWithItsToolCallsInOrder() {
        ask("Oslo?", reply().think("Hm").say("Looking").call("forecast", OSLO), saying("Mild"));
        ask("Sure?", saying("Yes"));

        assertThat(model.lastRequest().lines())
                .containsExactly(
                        "user: Oslo?", "assistant: Looking[forecast]", "tool", "assistant: Mild", "user: Sure?");
        assertThat(model.lastRequest().results()).singleElement().asString().contains("Oslo", "21");
    }

    @Test
    void filesReachTheModel() {
        sendFiles(saying("Nice"));

        assertThat(outcome()).isEqualTo("COMPLETED: Nice");
        assertThat(model.lastRequest().last().text()).contains("Look", "Malmö");
        assertThat(model.lastRequest().blocks(ModelRequest.File.class))
                .map(ModelRequest.File::base64)
                .containsExactly("AAEC");
    }

    @Test
    void aPdfReachesTheModelAsADocument() {
        model.script(saying("Nice"));
        page.submit(ChatPage.question("q", file("data:application/pdf;base64,AwQF")))
                .events();

        if (gaps().contains(Gap.PDF)) {
            assertThat(outcome()).startsWith("FAILED");
        } else {
            assertThat(outcome()).isEqualTo("COMPLETED: Nice");
            assertThat(model.lastRequest().blocks(ModelRequest.File.class))
                    .containsExactly(new ModelRequest.File("AwQF"));
        }
    }

    @Test
    void theUsageIsSummedOverTheModelCalls() {
        ask(
                "Oslo?",
                reply().usage(10, 3).call("forecast", OSLO),
                reply().usage(20, 5).say("Mild"));

        assertThat(answer().at("/metadata/usage")).isEqualTo(ChatPage.json("{\"inputTokens\":30,\"outputTokens\":8}"));
        assertThat(usage()).containsExactly(Part.Usage.of("mock", 10, 3), Part.Usage.of("mock", 20, 5));
    }

    @Test
    void theUsageOfACallThatBrokeOffIsUnknown() {
        noticeEarlyEnds();

        ask("Oslo?", saying("Rai").endEarly(), reply().usage(20, 5).say("Mild"));

        assertThat(usage()).map(Part.Usage::isKnown).containsExactly(false, true);
    }

    // Tools

    @Test
    void parallelCallsAndTheirResultsAreShownAsTheyHappen() {
        Response response = begin(
                "Weather?",
                saying("Looking. ").call("forecast", OSLO).call("radar", "{}").call("forecast", ROME),
                saying("Mild"));

        response.until("tool-output-available");
        tools.radarMayEnd.countDown();
        response.events();

        assertThat(outcome()).isEqualTo("COMPLETED: Looking. Mild");
        assertThat(values(parts("tool-"), "input")).containsExactly(OSLO, "{}", ROME);
        assertThat(values(parts("tool-"), "output"))
                .containsExactly("{\"city\":\"Oslo\",\"degrees\":21}", "clear", "{\"city\":\"Rome\",\"degrees\":21}");
        assertThat(model.lastRequest().lines())
                .containsExactly("user: Weather?", "assistant: Looking. [forecast, radar, forecast]", "tool");
        assertThat(String.join("", model.lastRequest().results())).containsSubsequence("Oslo", "clear", "Rome");
    }

    @Test
    void aToolsInputIsShownAsTheModelWritesIt() {
        CountDownLatch seen = new CountDownLatch(1);
        Response response = begin(
                "Oslo?",
                reply().openCall("forecast")
                        .input("{\"city\":")
                        .hold(seen)
                        .input("\"Oslo\"}")
                        .closeCall(),
                saying("Mild"));

        if (!gaps().contains(Gap.TOOL_INPUT)) {
            response.until("tool-input-start").until("tool-input-delta");
        }
        seen.countDown();

        assertThat(String.join("", response.values("inputTextDelta")))
                .isEqualTo(gaps().contains(Gap.TOOL_INPUT) ? "" : OSLO);
        assertThat(response.values("toolCallId")).containsOnly(callId());
        assertThat(tools.asked).containsExactly("Oslo");
    }

    @Test
    void callsWithTheSameIdGetIdsOfTheirOwn() throws IOException {
        connectTo(wire().strictest());

        ask(
                "Both?",
                reply().callWithId("call00000", "forecast", OSLO),
                reply().callWithId("call00000", "forecast", ROME),
                saying("Mild"));
        List<String> ids = values(parts("tool-"), "toolCallId");
        ask("Again?", reply().callWithId("call00000", "forecast", OSLO), saying("Still"));

        assertThat(ids).hasSize(2).doesNotHaveDuplicates();
        assertThat(outcome()).isEqualTo("COMPLETED: Still");
        assertThat(String.join("", model.lastRequest().results())).containsSubsequence("Oslo", "Rome", "Oslo");
    }

    @ParameterizedTest
    @CsvSource({"tides, The tool failed.", "archive, The tool failed.", "book, Sold out"})
    void aToolsExceptionIsToldOnlyIfItIsMeantToBeAndTheAnswerGoesOn(String tool, String told) {
        Response response = ask("Go", calling(tool, "{}").call("forecast", OSLO), saying("Sorry"));

        assertThat(outcome()).isEqualTo("COMPLETED: Sorry");
        assertThat(response.values("errorText")).containsExactly(told);
        assertThat(model.lastRequest().results().get(0)).contains(told);
        assertThat(model.lastRequest().json().toString() + response.events() + answer())
                .doesNotContain(TripTools.SECRET);
        assertThat(tools.asked).containsExactly("Oslo");
    }

    @Test
    void theModelLearnsThatItCalledAnUnknownTool() {
        ask("Go", calling("forecast", OSLO).call("invented", "{}"), saying("Sorry"));

        assertThat(outcome()).isEqualTo("COMPLETED: Sorry");
        assertThat(values(parts("tool-"), "state")).endsWith("output-error");
        assertThat(model.lastRequest().results()).hasSize(2);
        assertThat(tools.asked).hasSizeLessThan(2);
    }

    @Test
    void theLimitOfToolCallsFailsTheAnswer() {
        model.always(calling("forecast", OSLO));

        ask("Oslo?");

        assertThat(outcome()).isEqualTo("FAILED TOOL_LIMIT: ");
        assertThat(tools.asked).hasSize(40);
    }

    @Test
    void aToolsProgressIsShownWhileItRuns() {
        Response response = begin("Rain?", calling("radar", "{}"), saying("No"));

        response.until("data-progress");
        tools.radarMayEnd.countDown();

        List<JsonNode> progress = ofType("data-progress", response.events());
        assertThat(values(progress, "data")).containsExactly("{\"percent\":50}", "{\"percent\":100}");
        assertThat(values(progress, "id")).containsOnly(callId());
        assertThat(values(parts("data-progress"), "data")).containsExactly("{\"percent\":100}");
    }

    @Test
    void aToolKnowsItsCallItsUserAndTheRequestsContext() {
        ask("Who?", calling("whoAsks", "{}"), saying("You"));

        assertThat(parts("tool-").get(0).path("output"))
                .isEqualTo(
                        ChatPage.json("{\"call\":\"%s\",\"user\":\"owner\",\"trace\":\"traced\"}".formatted(callId())));
    }

    static class ReactiveSignIn {

        @Bean
        WebFilter securityContext() {
            return (exchange, chain) -> chain.filter(exchange)
                    .contextWrite(ReactiveSecurityContextHolder.withAuthentication(
                            new TestingAuthenticationToken("owner", "")));
        }
    }

    @Test
    void aToolOnWebFluxSeesWhoIsSignedIn() {
        try (Apps apps = new Apps()) {
            page = start(apps, ChatNode.Server.NETTY, chat -> chat, ReactiveSignIn.class)
                    .page("chat", "owner");

            ask("Who?", calling("signedIn", "{}"), saying("You"));

            assertThat(values(parts("tool-"), "output")).containsExactly("owner");
        }
    }

    @Test
    void aPagesToolPausesTheAnswerOnceTheServersToolsHaveRun() {
        ask("Book it", calling("confirm", CONFIRM).call("forecast", OSLO));

        assertThat(values(parts("tool-"), "state")).containsExactly("input-available", "output-available");
        assertThat(values(parts("tool-"), "input")).containsExactly(CONFIRM, OSLO);
        assertThat(model.calls()).hasSize(1);
    }

    @Test
    void thePagesToolResultContinuesTheSameMessage() {
        Response paused = ask("Book it", calling("confirm", CONFIRM));

        Response continued = confirm(saying("Booked"));

        assertThat(continued.messageId()).isEqualTo(paused.messageId());
        assertThat(outcome()).isEqualTo("COMPLETED: Booked");
        assertThat(model.lastRequest().lines()).containsExactly("user: Book it", "assistant: [confirm]", "tool");
        assertThat(model.lastRequest().results()).singleElement().asString().contains("agreed");
    }

    @Test
    void anApprovedToolRunsBesideTheOthersOfItsStepAndTheModelGoesOn() {
        Response paused = ask(
                "Change it",
                Reply.reply().think("Both").call("cancelTrip", OSLO).call("forecast", ROME));
        assertThat(values(parts("tool-"), "state")).containsExactly("approval-requested", "output-available");
        assertThat(tools.asked).containsExactly("Rome");
        model.script(saying("Done"));

        Response continued = page.decide(answer(), true);

        assertThat(continued.messageId()).isEqualTo(paused.messageId());
        assertThat(outcome()).isEqualTo("COMPLETED: Done");
        assertThat(tools.asked).containsExactly("Rome", "cancel Oslo by owner");
        assertThat(model.calls()).hasSize(2);
        assertThat(model.lastRequest().results().get(0)).contains("Cancelled");
        assertThat(node.bean(ChatHistory.class).latest(page.chatId(), 1).get(0).usage())
                .hasSize(2);
    }

    @Test
    void aModelThatCallsADeniedToolAgainOnlyAsksAgain() {
        ask("Cancel it", Reply.reply().callWithId("same", "cancelTrip", OSLO));
        model.script(Reply.reply().callWithId("same", "cancelTrip", OSLO));

        page.decide(answer(), false).events();

        assertThat(values(parts("tool-"), "state")).containsExactly("output-denied", "approval-requested");
        assertThat(model.lastRequest().results()).singleElement().asString().contains("denied");
        assertThat(tools.asked).isEmpty();
    }

    @Test
    void anAgUiPageAddsToolsButCannotReplaceTheServers() {
        model.script(calling("locate", "{}").call("forecast", OSLO));
        var pageTools = List.of(
                Map.of("name", "locate", "description", "", "parameters", Map.of()),
                Map.of("name", "forecast", "description", "The page's own", "parameters", Map.of("type", "object")));

        Response paused = page.post(
                "/api/ag-ui",
                Map.of(
                        "threadId",
                        page.chatId(),
                        "runId",
                        "1",
                        "messages",
                        List.of(ChatFixture.said("q", "Where am I?")),
                        "tools",
                        pageTools));

        assertThat(paused.types()).containsOnlyOnce("TOOL_CALL_RESULT").endsWith("RUN_FINISHED");
        assertThat(model.lastRequest().tools()).containsOnlyOnce("locate", "forecast", "confirm");
        assertThat(model.lastRequest().json().toString()).doesNotContain("The page's own");
        assertThat(tools.asked).containsExactly("Oslo");
    }

    // Signatures. The mock refuses a request that lacks one.

    @Test
    void signaturesGoBackAfterAServersToolAndAPagesToolButNeverToThePage() {
        Response paused = ask(
                "Book it",
                reply().think("First the ").think("weather").call("forecast", OSLO),
                reply().think("Then ask").thinkRedacted().say("Shall I? ").call("confirm", CONFIRM));

        Response continued = confirm(reply().think("Good").say("Booked"));

        assertThat(outcome()).isEqualTo("COMPLETED: Shall I? Booked");
        String agUiHistory = page.get("ag-ui", "messages").json().toString();
        assertThat(agUiHistory).contains("Booked");
        assertThat(agUiHistory + paused.events() + continued.events() + answer())
                .doesNotContain(Wire.SIGNED);
    }

    @Test
    void anAnswerGoesOnThoughThePagesContextHasChangedSinceItsSignature() {
        model.script(
                reply().think("Hm").call("confirm", "{}"), reply().think("Hm").say("Booked"), saying("Again"));
        Object question = ChatFixture.said("q", "Book");
        String callId = runWithContext("Monday", question).values("toolCallId").get(0);

        Object result = Map.of("id", "r", "role", "tool", "toolCallId", callId, "content", "yes");
        assertThat(runWithContext("Tuesday", question, result).text()).endsWith("Booked");
        assertThat(model.lastRequest().lines().get(0)).contains("Today: Tuesday", "\"seats\":2");

        assertThat(runWithContext("Friday", ChatFixture.said("q2", "More")).text())
                .isEqualTo("Again");
    }

    private Response runWithContext(String today, Object... messages) {
        Object context = List.of(Map.of("description", "Today", "value", today));
        return page.post(
                "/api/ag-ui",
                Map.of(
                        "threadId",
                        page.chatId(),
                        "runId",
                        today,
                        "messages",
                        messages,
                        "context",
                        context,
                        "state",
                        Map.of("seats", 2)));
    }

    @Test
    void aResultThatTheProviderRefusesIsLeftOutOfLaterPrompts() {
        ask("Oslo?", reply().call("forecast", OSLO), Reply.status(400));

        ask("And?", saying("Fine"));

        assertThat(model.lastRequest().results()).singleElement().asString().contains("left out");
    }

    @Test
    void aWrongKeyCostsTheChatNoQuestion() {
        ask("Oslo?", Reply.status(401));

        ask("And?", saying("Fine"));

        assertThat(model.lastRequest().lines().get(0)).contains("Oslo?", "And?");
    }

    @Test
    void aRetryGoesOnAfterTheToolsThatHaveRunWithTheirSignatures() {
        CountDownLatch seen = new CountDownLatch(1);
        Response response = begin(
                "Oslo?",
                reply().think("Hm").thinkRedacted().call("forecast", OSLO).call("forecast", ROME),
                begun().say("Rai").hold(seen).cut(),
                saying("Mild"));

        response.until("text-delta");
        seen.countDown();
        response.events();

        assertThat(outcome()).isEqualTo("COMPLETED: Mild");
        assertThat(tools.asked).containsExactlyInAnyOrder("Oslo", "Rome");
        assertThat(model.lastRequest().lines())
                .isEqualTo(model.calls().get(1).request.lines());
    }

    // Endings

    Stream<Arguments> finishReasons() {
        return Stream.of(Ending.values())
                .flatMap(ending -> wire().reasons(ending).stream().map(reason -> Arguments.of(reason, ending)));
    }

    /** The strictest server sends its usage in the same chunk as the reason. */
    @ParameterizedTest
    @MethodSource("finishReasons")
    void theFinishReasonDecidesTheOutcome(String reason, Ending ending) throws IOException {
        connectTo(wire().strictest());
        model.always(saying("Some").finish(reason));

        Response response = ask("Go");

        if (ending == Ending.OTHER || hiddenReasons().contains(reason)) {
            assertThat(outcome()).startsWith("FAILED");
            assertThat(model.calls()).hasSizeLessThanOrEqualTo(4);
        } else if (ending == Ending.BROKEN) {
            assertRetriedUntilFailed("ERROR");
        } else {
            assertThat(outcome())
                    .isEqualTo(
                            switch (ending) {
                                case TOKEN_LIMIT -> "FAILED TOO_LONG: Some";
                                case FILTERED -> "FAILED FILTERED: Some";
                                default -> "COMPLETED: Some";
                            });
            assertThat(model.calls()).hasSize(1);
        }
        JsonNode told = ofType("message-metadata", response.events()).get(0);
        assertThat(told.at("/messageMetadata/failure")).isEqualTo(answer().at("/metadata/failure"));
    }

    Stream<Arguments> breaks() {
        return Stream.of(
                Arguments.argumentSet("an early end", saying("Half").endEarly()),
                Arguments.argumentSet("an empty body", reply().endEarly()),
                Arguments.argumentSet("a cut connection", saying("Half").cut()),
                Arguments.argumentSet("an error event", saying("Half").endWithErrorEvent()),
                Arguments.argumentSet(
                        "an early end in a call",
                        reply().openCall("forecast").input("{\"city\":").endEarly()));
    }

    @ParameterizedTest
    @MethodSource("breaks")
    void aResponseThatBreaksOffIsRetriedAndRunsNoTool(Reply broken) {
        noticeEarlyEnds();

        ask("Go", broken, saying("Whole"));

        assertThat(outcome()).isEqualTo("COMPLETED: Whole");
        assertThat(parts("tool-")).isEmpty();
        assertThat(tools.asked).isEmpty();
    }

    @Test
    void aQuestionThatTheProviderDeclinesIsFiltered() {
        assumeThat(wire().reasons(Ending.FILTERED)).isNotEmpty();

        ask("Go", reply().decline());

        assertThat(outcome()).startsWith("FAILED FILTERED");
        assertThat(model.calls()).hasSize(1);
    }

    @Test
    void aCallAtTheTokenLimitIsNotRun() {
        ask("Go", calling("forecast", OSLO).finish(tokenLimit()), saying("Mild"));

        assertCallIsNotRun("FAILED TOO_LONG: ", Gap.REASON_AFTER_CALL);
    }

    @Test
    void aCallBeforeAnEarlyEndIsNotRun() {
        noticeEarlyEnds();

        ask("Go", calling("forecast", OSLO).endEarly(), saying("Mild"));

        assertCallIsNotRun("COMPLETED: Mild", Gap.END_AFTER_CALL);
    }

    @Test
    void anAnswerThatAlwaysEndsEarlyFails() {
        noticeEarlyEnds();
        model.always(saying("Half").endEarly());

        ask("Go");

        assertRetriedUntilFailed("ERROR");
    }

    // Errors and time

    @ParameterizedTest
    @ValueSource(ints = {400, 401, 404})
    void aRefusedRequestIsNotRepeated(int status) {
        model.always(status(status));

        ask("Go");

        assertThat(outcome()).isEqualTo(status == 400 ? "FAILED REFUSED: " : "FAILED ERROR: ");
        assertThat(model.calls()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"429, RATE_LIMITED", "502, ERROR"})
    void anErrorThatMayPassIsRetriedByOneLayer(int status, String code) {
        model.always(status(status, Duration.ZERO));

        ask("Go");

        assertRetriedUntilFailed(code);
    }

    /** No client's own first pause is as long as two seconds. */
    @Test
    void retryAfterIsHonoured() {
        Duration wait = Duration.ofSeconds(2);

        ask("Go", status(429, wait), saying("Now"));

        assertThat(outcome()).isEqualTo("COMPLETED: Now");
        if (!gaps().contains(Gap.RETRY_AFTER)) {
            assertThat(model.lastCall().since(model.calls().get(0))).isGreaterThanOrEqualTo(wait);
        }
    }

    @Test
    void anAnswerMayStreamForLongerThanTheClientsTimeout() {
        answerWith(agent(SECOND));
        CountDownLatch late = new CountDownLatch(1);
        Response response = begin("Go", reply().keepSaying(".", late).say("End"));

        response.until("text-delta");
        CompletableFuture.delayedExecutor(1300, MILLISECONDS).execute(late::countDown);
        response.events();

        assertThat(outcome()).matches("COMPLETED: \\.+End");
        assertThat(model.calls()).hasSize(1);
    }

    @Test
    void aModelThatFallsSilentIsAskedAgain() {
        shortenSilence();
        model.always(saying("Whole"));

        Response response = ask("Go", begun().say("Half").fallSilent());

        assertThat(response.text()).startsWith("Half");
        assertThat(outcome()).isEqualTo("COMPLETED: Whole");
    }

    // Stop

    @Test
    void stopClosesTheConnectionToAModelThatIsTalking() throws InterruptedException {
        Response response = begin("Go", reply().keepSaying(".", new CountDownLatch(1)));
        response.until("text-delta");

        page.stop();

        assertThat(model.lastCall().isClosedByClientWithin(SECOND)).isTrue();
        assertThat(response.types()).endsWith("abort");
    }

    @Test
    void stopClosesTheConnectionToAModelThatIsSilent() throws InterruptedException {
        CountDownLatch stopped = new CountDownLatch(1);
        Response response = begin("Go", begun().say("One").hold(stopped).keepSaying(".", new CountDownLatch(1)));
        response.until("text-delta");

        page.stop();
        response.events();
        if (gaps().contains(Gap.CLOSE_IN_SILENCE)) {
            stopped.countDown();
        }

        assertThat(model.lastCall().isClosedByClientWithin(SECOND)).isTrue();
        assertThat(outcome()).isEqualTo("CANCELLED: One");
    }

    @Test
    void stopClosesTheConnectionToAModelThatHasNotBegun() throws InterruptedException {
        CountDownLatch asked = new CountDownLatch(1);
        CountDownLatch stopped = new CountDownLatch(1);
        Response response = begin("Go", reply().open(asked).hold(stopped).keepSaying(".", new CountDownLatch(1)));
        asked.await();

        page.stop();
        response.events();
        if (gaps().contains(Gap.CLOSE_BEFORE_RESPONSE)) {
            stopped.countDown();
        }

        assertThat(model.lastCall().isClosedByClientWithin(SECOND)).isTrue();
        assertThat(outcome()).isEqualTo("CANCELLED: ");
    }

    @Test
    void stopInterruptsTheRunningToolAndStartsNoOther() throws Exception {
        connectTo(wire().strictest());
        Response response =
                begin("Rain?", reply().think("Hm").call("radar", "{}").call("forecast", OSLO));
        tools.radarStarted.await();

        page.stop();

        tools.radarInterrupted.await();
        assertThat(response.types()).endsWith("abort");
        assertTheNextQuestionIsAnswered();
        assertThat(tools.asked).isEmpty();
    }

    // The next question, under the strictest rules

    Stream<Arguments> servers() {
        Wire wire = wire();
        return Stream.of(wire, wire.strictest())
                .distinct()
                .map(server -> Arguments.argumentSet(server.getClass().getSimpleName(), server));
    }

    @ParameterizedTest
    @MethodSource("servers")
    void theNextQuestionIsAnsweredAfterAPasteOverTheContext(Wire server) throws IOException {
        connectTo(server);
        ask("I am Ada", saying("Hello"));

        ask("x".repeat(MockProvider.CONTEXT_BYTES));

        assertThat(outcome()).isEqualTo("FAILED TOO_LONG: ");
        assertThat(model.calls()).map(call -> call.request.lines()).doesNotHaveDuplicates();
        assertTheNextQuestionIsAnswered();
        assertThat(model.lastRequest().lines()).startsWith("user: I am Ada", "assistant: Hello");
    }

    @Test
    void aChatThatHasOutgrownTheContextGoesOn() {
        String third = "x".repeat(MockProvider.CONTEXT_BYTES / 3);
        ask(third, saying(third));
        ask("More", saying(third));

        assertTheNextQuestionIsAnswered();
    }

    Stream<Arguments> oddAnswers() {
        return Stream.of(
                Arguments.argumentSet("a refusal", List.of(status(400))),
                Arguments.argumentSet("a refusal after a tool", List.of(calling("forecast", OSLO), status(400))),
                Arguments.argumentSet(
                        "only reasoning", List.of(reply().think("Hm").finish(tokenLimit()))),
                Arguments.argumentSet("an ignored page tool", List.of(calling("confirm", CONFIRM))),
                Arguments.argumentSet(
                        "an ignored page tool beside a server's",
                        List.of(reply().think("Hm").call("confirm", CONFIRM).call("forecast", OSLO))),
                Arguments.argumentSet("whitespace", List.of(saying(" \n"))),
                Arguments.argumentSet(
                        "whitespace before a call", List.of(saying("\n\n").call("forecast", OSLO), saying("Mild"))),
                Arguments.argumentSet("nothing after a tool", List.of(calling("forecast", OSLO), reply())));
    }

    @ParameterizedTest
    @MethodSource("oddAnswers")
    void theNextQuestionIsAnsweredAfter(List<Reply> replies) throws IOException {
        connectTo(wire().strictest());

        ask("Go", replies.toArray(Reply[]::new));

        assertThat(model.calls()).hasSameSizeAs(replies);
        assertTheNextQuestionIsAnswered();
    }

    @Test
    void theNextQuestionIsAnsweredAfterAStopDuringReasoning() throws IOException {
        connectTo(wire().strictest());
        Response response = begin("Go", begun().think("Hm").fallSilent()).until("reasoning-delta");

        page.stop();
        response.events();

        assertTheNextQuestionIsAnswered();
    }

    @Test
    void theNextQuestionIsAnsweredWithoutTheFilesThatTheModelRefused() throws IOException {
        connectTo(wire().strictest());

        sendFiles(status(400));

        assertTheNextQuestionIsAnswered();
        assertThat(model.lastRequest().blocks(ModelRequest.File.class)).isEmpty();
    }

    String tokenLimit() {
        return wire().reasons(Ending.TOKEN_LIMIT).get(0);
    }

    /** A reply whose next token reaches the page, even if nothing follows it. */
    private Reply begun() {
        return gaps().contains(Gap.FIRST_CHUNK) ? saying("") : reply();
    }

    private void assertTheNextQuestionIsAnswered() {
        ask("Next?", saying("Answered"));

        assertThat(outcome()).isEqualTo("COMPLETED: Answered");
        assertThat(model.lastRequest().last().text()).endsWith("Next?");
    }

    private void noticeEarlyEnds() {
        if (gaps().contains(Gap.EARLY_END)) {
            shortenSilence();
        }
    }

    /** With that gap it runs, since its input is whole, and only the model's next response ends the answer. */
    private void assertCallIsNotRun(String outcome, Gap unless) {
        boolean runs = gaps().contains(unless);
        assertThat(outcome()).isEqualTo(runs ? "COMPLETED: Mild" : outcome);
        assertThat(tools.asked).isEqualTo(runs ? List.of("Oslo") : List.of());
    }

    private void assertRetriedUntilFailed(String code) {
        assertThat(outcome()).startsWith("FAILED " + code + ":");
        assertThat(model.calls()).hasSizeBetween(2, 4);
    }

    private Response confirm(Reply reply) {
        model.script(reply);
        String callId = parts("tool-confirm").get(0).path("toolCallId").asString();
        Response response =
                page.submit(ChatFixture.withResult(answer().path("id").asString(), callId, "agreed"));
        response.events();
        return response;
    }

    private void sendFiles(Reply reply) {
        model.script(reply);
        page.submit(ChatPage.question(
                        "q",
                        Map.of("type", "text", "text", "Look"),
                        file("data:image/png;base64,AAEC"),
                        file("data:text/csv;charset=ISO-8859-1,Malm%F6")))
                .events();
    }

    private static Map<String, String> file(String url) {
        return Map.of("type", "file", "url", url);
    }

    private String callId() {
        return parts("tool-").get(0).path("toolCallId").asString();
    }

    private List<Part.Usage> usage() {
        return node.bean(ChatHistory.class).latest(page.chatId(), 1).get(0).usage();
    }
}

package dev.workflowstream.chat;

import static dev.workflowstream.chat.ChatPage.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.chat.Part.Text;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.spi.MemoryBudget;
import dev.workflowstream.testing.SseClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.HttpStatus;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import tools.jackson.databind.JsonNode;

/** The events route, on each server. It is a part of {@link ChatAcceptance}, so that it needs no nodes of its own. */
abstract class EventsAcceptance extends ChatFixture {

    private final List<Device> devices = new ArrayList<>();

    @AfterEach
    void closeDevices() throws IOException {
        for (Device device : devices) {
            device.close();
        }
        devices.clear();
    }

    @Test
    void aWatcherSeesAChatBeginAndEachTokenOfItsAnswer() throws Exception {
        Device device = watch(page);
        Sinks.Many<Part> model = held("Half");

        String answerId = page.ask("q", "Hi")
                .until("start")
                .seen()
                .get(0)
                .path("messageId")
                .asString();
        device.untilItShows("Half");
        model.tryEmitNext(new Text("\n\ndata: 😀")).orThrow();
        JsonNode delta = device.more();
        model.tryEmitComplete().orThrow();
        JsonNode end = device.more();

        assertThat(device.events.get(0)).isEqualTo(json("{\"type\":\"snapshot\",\"chat\":null,\"messages\":[]}"));
        assertThat(device.types()).startsWith("snapshot", "chat", "added", "added");
        assertThat(device.view.chat()).isEqualTo(page.list("?limit=1").get(0));
        assertThat(delta).isEqualTo(json("""
                {"type":"delta","id":"%s","index":1,"text":"\\n\\ndata: 😀"}""".replace("%s", answerId)));
        assertThat(end.at("/message/metadata/state").asString()).isEqualTo("COMPLETED");
        assertThat(device.isBehind(page)).isFalse();
    }

    @Test
    void aSnapshotHasTheLastFiftyMessagesAndAllTheTextSoFar() throws Exception {
        post(60, "old");
        held("Half");
        page.ask("q", "Hi").until("text-delta");

        Device device = watch(page);

        assertThat(device.events.get(0).path("messages")).isEqualTo(page.messages(""));
        assertThat(device.texts()).hasSize(50).endsWith("Hi", "Half");
        page.stop();
    }

    @Test
    void aWatcherResumesInMidAnswerWithOnlyWhatItLacks() throws Exception {
        Sinks.Many<Part> model = held("One");
        page.ask("q", "Hi").until("text-delta");
        Device device = watch(page);
        device.close();
        model.tryEmitNext(new Text(" two")).orThrow();

        JsonNode next = device.connect(page).more();

        assertThat(next.path("text").asString()).isEqualTo(" two");
        assertThat(device.texts()).containsExactly("Hi", "One two");
        page.stop();
    }

    @Test
    void aWatcherThatIsAheadOfTheStoredAnswerGetsASnapshot() throws Exception {
        held("One");
        page.ask("q", "Hi").until("text-delta");
        Device device = watch(page);
        device.lastEventId = device.lastEventId.replaceFirst("\\.1\\.0$", ".2.0"); // One chunk further.

        assertThat(device.connect(page).more().path("type").asString()).isEqualTo("snapshot");
        page.stop();
    }

    @Test
    void aWatcherResumesAcrossTheEndOfAnAnswer() throws Exception {
        Sinks.Many<Part> model = held("One");
        ChatPage.Response answer = page.ask("q1", "Hi").until("text-delta");
        Device device = watch(page);
        device.close();
        model.tryEmitNext(new Text(" two")).orThrow();
        model.tryEmitComplete().orThrow();
        answer.events();
        page.ask("q2", "More").events();

        device.connect(page).catchUp(page);

        assertThat(device.types()).containsExactly("snapshot", "changed", "added", "added");
        assertThat(device.texts()).containsExactly("Hi", "One two", "More", "re: More");
    }

    @Test
    void theLastEventsIdCanBeInTheUrl() throws Exception {
        post(1, "a");
        String id = watch(page).lastEventId;
        post(1, "b");

        ChatPage.Response resumed = page.get("chat", "events?lastEventId=" + id).until("added");

        assertThat(resumed.seen())
                .singleElement()
                .satisfies(
                        event -> assertThat(event.at("/message/id").asString()).isEqualTo("b0"));
        assertThat(resumed.contentType).isEqualToIgnoringCase("text/event-stream;charset=UTF-8");
        assertThat(resumed.untilHeartbeat()).isTrue();
        resumed.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"17", "-1.0.0.0.0.0.0.0.0", "1.1.1.1.1.1.1.1.1", "zzzzzzzzzzzzz.0.0.0.0.0.0.0.0"})
    void anIdThatCannotBeResumedFromGivesASnapshot(String id) throws Exception {
        post(1, "a");
        Device device = device();
        device.lastEventId = id;

        assertThat(device.connect(page).more().path("messages")).isEqualTo(page.messages(""));
    }

    @Test
    void aWatcherThatHasMissedTooMuchGetsASnapshot() throws Exception {
        post(1, "a");
        Device device = watch(page);
        device.close();
        post(100, "b");

        assertThat(device.connect(page).more().path("messages")).isEqualTo(page.messages(""));
    }

    @Test
    void anEditRemovesWhatItReplacesBeforeItAddsTheSameId() throws Exception {
        page.ask("q", "One").events();
        Device device = watch(page);

        page.edit("q", "Two").events();
        device.catchUp(page);

        assertThat(device.types()).startsWith("snapshot", "removed", "removed", "added", "added");
        assertThat(device.texts()).containsExactly("Two", "re: Two");
    }

    @Test
    void aRetryCutsTheWatchersAnswer() throws Exception {
        Sinks.Many<Part> first = held("Bad");
        held("Good");
        page.ask("q", "Hi").until("text-delta");
        Device device = watch(page);

        first.tryEmitError(new IOException()).orThrow();
        device.untilItShows("Good");

        assertThat(device.types()).containsExactly("snapshot", "cut", "part");
        assertThat(device.isBehind(page)).isFalse();
        page.stop();
    }

    @Test
    void aWatcherSeesNoOpaquePartAndNoReasonForAFailure() throws Exception {
        Sinks.Many<Part> model = held("Half");
        page.ask("q", "Hi").until("text-delta");
        Device device = watch(page);

        model.tryEmitNext(new Part.Opaque("signature", json("\"secret\""))).orThrow();
        model.tryEmitNext(new Text("More")).orThrow();
        device.untilItShows("More");
        model.tryEmitError(new SecurityException("secret")).orThrow();
        JsonNode end = device.until("changed");

        assertThat(end.at("/message/metadata/state").asString()).isEqualTo("FAILED");
        assertThat(device.events.toString()).doesNotContain("secret");
        assertThat(device.isBehind(page)).isFalse();
    }

    @Test
    void aWatcherSeesAStop() throws Exception {
        held("Half");
        page.ask("q", "Hi").until("text-delta");
        Device device = watch(page);

        page.stop();

        assertThat(device.more().at("/message/metadata/state").asString()).isEqualTo("CANCELLED");
    }

    @Test
    void aWatcherSeesTitlesAndMetadataChange() throws Exception {
        post(1, "a");
        Device device = watch(page);

        page.rename("Trip");
        assertThat(device.more().at("/chat/title").asString()).isEqualTo("Trip");
        history.annotate(page.chatId(), Map.of("pinned", true));
        assertThat(device.more().at("/chat/metadata/pinned").asBoolean()).isTrue();
        history.annotate(page.chatId(), "a0", Map.of("stars", 5));
        assertThat(device.more().at("/message/metadata/stars").asInt()).isEqualTo(5);
    }

    @Test
    void anErasedGuestsWordsLeaveTheWatcher() throws Exception {
        String guest = newName();
        alsoAdmitted = request -> true;
        page.ask("q1", "Mine").events();
        node.page(page.chatId(), guest).ask("q2", "Private").events();
        Device device = watch(page);

        history.erase(new ChatUser(guest, ""));

        assertThat(device.catchUp(page).texts()).doesNotContain("Private");
    }

    @Test
    void aDeletionEndsTheResponse() throws Exception {
        post(1, "a");
        Device device = watch(page);

        page.delete();

        assertThat(device.rest()).containsExactly("deleted");
    }

    @Test
    void aStrangerCannotWatch() {
        post(1, "a");

        node.page(page.chatId(), "stranger").get("chat", "events").isRefused(403, "may not");
        node.page(page.chatId(), null).get("chat", "events").isRefused(403, "may not");
        node.page("x".repeat(129), "owner").get("chat", "events").isRefused(400, "id");
    }

    @Test
    void aChatThatSomebodyElseBeginsUnderAWatchedIdIsNotShown() throws Exception {
        Device device = watch(node.page(page.chatId(), "stranger"));

        page.ask("q", "Private").events();

        assertThat(device.rest()).isEmpty();
    }

    @Test
    void aChatThatTakesTheWatchedOnesPlaceIsNotShown() throws Exception {
        post(1, "a");
        Device device = watch(page);

        new TransactionTemplate(node.bean(PlatformTransactionManager.class)).executeWithoutResult(status -> {
            history.delete(page.chatId());
            history.append(page.chatId(), "stranger", List.of(ChatMessage.user("q", "Private")));
        });

        assertThat(device.rest()).isEmpty();
    }

    @Test
    void aWatcherWhoseAccessIsWithdrawnGetsNoFurtherMessage() throws Exception {
        post(1, "a");
        alsoAdmitted = request -> true;
        Device device = watch(node.page(page.chatId(), "guest"));

        alsoAdmitted = request -> false;
        post(1, "b");

        assertThat(device.rest()).isEmpty();
    }

    @Test
    @Tag("extended")
    void aWatcherWhoseAccessIsWithdrawnInMidAnswerSoonGetsNoMoreText() throws Exception {
        script.add(Flux.interval(Duration.ofMillis(10))
                .take(2000)
                .onBackpressureDrop()
                .map(i -> new Text("token ")));
        page.ask("q", "Hi").until("text-delta");
        alsoAdmitted = request -> true;
        Device device = watch(node.page(page.chatId(), "guest"));

        alsoAdmitted = request -> false;

        assertThat(device.rest()).doesNotContain("changed");
        assertThat(page.messages("").at("/1/metadata/state").asString()).isEqualTo("OPEN");
        page.stop();
    }

    @Test
    void theAccessRuleIsAskedAgainInTheRequestsContext() throws Exception {
        post(1, "a");
        alsoAdmitted = request -> "traced".equals(ChatNode.TRACE.get())
                && "guest".equals(request.headers().getFirst("User"));
        Device device = watch(node.page(page.chatId(), "guest"));

        post(1, "b");

        assertThat(device.more().at("/message/id").asString()).isEqualTo("b0");
    }

    @Test
    void aLargeSnapshotArrivesWholeAndAnIdleWatcherThenHoldsNoMemory() throws Exception {
        post(8, "a", "é".repeat(100_000));

        Device device = watch(page);

        assertThat(device.isBehind(page)).isFalse();
        await().until(() -> node.bean(Room.class).budget().used() < 100_000);
    }

    @Test
    void aWatchersCopyOfTheRunningAnswerCountsTowardTheMemoryUntilThatEnds() throws Exception {
        MemoryBudget memory = node.bean(Room.class).budget();
        Sinks.Many<Part> model = held("Half");
        page.ask("q", "Hi").until("text-delta");
        Device device = watch(page);

        model.tryEmitNext(new Text("x".repeat(200_000))).orThrow();
        device.until("delta");
        await().until(() -> memory.used() > 400_000);

        page.stop();
        device.until("changed");
        await().until(() -> memory.used() < 100_000);
    }

    @Test
    void aWatcherWhoseAnswerOutgrowsTheMemoryIsSentAwayAndResumes() throws Exception {
        MemoryBudget memory = node.bean(Room.class).budget();
        Sinks.Many<Part> model = held("One");
        page.ask("q", "Hi").until("text-delta");
        Device device = watch(page);

        memory.add(memory.limit());
        try {
            model.tryEmitNext(new Text("x".repeat(10_000))).orThrow();
            device.rest();
        } finally {
            memory.add(-memory.limit());
        }
        model.tryEmitNext(new Text("End")).orThrow();

        assertThat(device.connect(page).untilItShows("End").isBehind(page)).isFalse();
        page.stop();
    }

    @Test
    void aPassingFaultIsAnEventAndNoStatusThatWouldStopAnEventSource() throws Exception {
        alsoAdmitted = request -> {
            throw new Refusal(HttpStatus.SERVICE_UNAVAILABLE, "Short of memory");
        };

        try (SseClient response = SseClient.get(page.request(page.path("chat", "events")), null)) {
            assertThat(response.status()).isEqualTo(200);
            assertThat(response.rest()).extracting(SseClient.Event::name).containsExactly("interrupted");
        }
    }

    /** Returns once it has its snapshot. */
    Device watch(ChatPage watching) throws Exception {
        Device device = device().connect(watching);
        assertThat(device.more().path("type").asString()).isEqualTo("snapshot");
        return device;
    }

    private Device device() {
        devices.add(new Device());
        return devices.get(devices.size() - 1);
    }

    private void post(int count, String prefix) {
        post(count, prefix, "Hello");
    }

    private void post(int count, String prefix, String text) {
        history.append(
                page.chatId(),
                "owner",
                IntStream.range(0, count)
                        .mapToObj(i -> ChatMessage.user(prefix + i, text))
                        .toList());
    }
}

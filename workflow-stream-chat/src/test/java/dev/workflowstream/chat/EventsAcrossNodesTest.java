package dev.workflowstream.chat;

import static dev.workflowstream.testing.Waiters.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.chat.Part.Text;
import dev.workflowstream.chat.internal.history.ChatStore;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.chat.internal.live.Viewer;
import dev.workflowstream.chat.internal.live.Watchers;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.MemoryBudget;
import dev.workflowstream.spi.StreamNode;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import reactor.util.retry.Retry;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Watchers on another node than the one that answers. Neither polls, so whatever a watcher learns was hinted.
 * {@code -Devents.seeds} says how many random chats are played.
 */
@Tag("extended")
class EventsAcrossNodesTest extends ChatFixture {

    private static final String NO_POLL = "workflow.stream.poll-interval=1h";
    private static final int STEPS = 40;

    private ChatNode other;

    @Override
    void configure(Chat.Builder chat) {
        chat.retry(Retry.fixedDelay(1000, Duration.ofMillis(1))).tools(RandomChat.REFUND);
    }

    @Override
    Object[] parts() {
        return new Object[] {NO_POLL};
    }

    @BeforeAll
    void startOtherNode() {
        other = startWatchingNode(NO_POLL);
        await().until(() -> node.bean(StreamNode.class).isPushed()
                && other.bean(StreamNode.class).isPushed());
    }

    @Test
    void aMessageOfACallersTransactionIsShownOnceThatHasCommitted() throws Exception {
        TransactionTemplate transaction = new TransactionTemplate(node.bean(PlatformTransactionManager.class));
        post(page.chatId(), "First");
        String fenceId = newName();
        try (Device device = new Device().connect(on(other));
                Device fence = new Device().connect(other.page(fenceId, "owner"))) {
            transaction.executeWithoutResult(status -> {
                post(page.chatId(), "Undone");
                status.setRollbackOnly();
            });
            transaction.executeWithoutResult(status -> {
                post(page.chatId(), "Kept");
                // A hint that was sent too early has been used up when a later one has had its effect.
                CompletableFuture.runAsync(() -> post(fenceId, "Fence")).join();
                assertThatNoException().isThrownBy(() -> fence.untilItShows("Fence"));
            });

            assertThat(device.untilItShows("Kept").texts()).containsExactly("First", "Kept");
        }
    }

    @Test
    void aNodeThatShutsDownSendsItsWatchersToAnotherInMidAnswer() throws Exception {
        ChatNode leaving = startWatchingNode();
        Sinks.Many<Part> model = held("One");
        page.ask("q", "Hi").until("text-delta");
        try (Device device = new Device().connect(on(leaving)).untilItShows("One")) {
            leaving.app().close();
            assertThat(device.rest()).isEmpty();
            model.tryEmitNext(new Text(" two")).orThrow();

            device.connect(on(other)).untilItShows("One two");

            assertThat(device.types()).containsExactly("snapshot", "delta");
            page.stop();
        }
    }

    @Test
    void aQueuedAnswerIsShownAsQueuedUntilItRunsOrIsWithdrawn() throws Exception {
        Sinks.Many<Part> first = held("First");
        held("Third");
        page.ask("q1", "One").until("text-delta");
        try (Device device = new Device().connect(on(other))) {
            device.more();
            page.ask("q2", "Two").until("start");
            page.ask("q3", "Three").until("start");
            assertThat(device.catchUp(page).view.messages())
                    .flatMap(message -> message.findValues("queued"))
                    .hasSize(2);

            page.withdraw("q2");
            assertThat(device.until("removed").path("id").asString()).isEqualTo("q2");
            first.tryEmitComplete().orThrow();

            assertThat(device.untilItShows("Third").texts()).containsExactly("One", "First", "Three", "Third");
            assertThat(device.view.messages().get(3).at("/metadata/queued").asBoolean(false))
                    .isFalse();
            page.stop();
        }
    }

    @Test
    void anApprovalIsShownWithItsDecisionAndItsResult() throws Exception {
        script.add(Flux.just(Part.ToolCall.of("c", "refund", Map.of())));
        held("Done");
        try (Device device = new Device().connect(on(other))) {
            page.ask("q", "Refund").events();
            JsonNode asked = device.catchUp(page).view.messages().get(1);
            assertThat(asked.at("/parts/1/state").asString()).isEqualTo("approval-requested");

            page.decide(asked, true).until("text-delta");

            JsonNode tool = device.untilItShows("Done").view.messages().get(1).at("/parts/1");
            assertThat(tool.at("/approval/by").asString()).isEqualTo("owner");
            assertThat(tool.path("output").asString()).isEqualTo("paid");
            page.stop();
        }
    }

    @Test
    void theQueueIsFollowedBehindAnAnswerThatIsOlderThanTheSnapshot() throws Exception {
        Sinks.Many<Part> first = held("First");
        held("Second");
        page.ask("q1", "One").until("text-delta");
        IntStream.range(0, 50).forEach(i -> post(page.chatId(), "Note " + i));
        page.ask("q2", "Two").until("start");
        try (Device device = new Device().connect(on(other)).untilItShows("Two")) {
            first.tryEmitComplete().orThrow();

            assertThat(device.untilItShows("Second").texts()).hasSize(50).doesNotContain("First");
            page.stop();
        }
    }

    @Test
    void aWatcherThatStopsReadingIsDroppedAndGivesItsMemoryBack() throws Exception {
        ChatNode strict = startWatchingNode("workflow.stream.deadlines.slow-client=1s");
        MemoryBudget memory = strict.bean(Room.class).budget();
        for (int i = 0; i < 16; i++) {
            history.append(page.chatId(), "owner", List.of(ChatMessage.user("m" + i, "x".repeat(500_000))));
        }
        try (Socket stalled = new Socket()) {
            stalled.setReceiveBufferSize(4096);
            stalled.connect(new InetSocketAddress(
                    InetAddress.getLoopbackAddress(), strict.app().port()));
            String request =
                    "GET " + page.path("chat", "events") + " HTTP/1.1\r\nHost: localhost\r\nUser: owner\r\n\r\n";
            stalled.getOutputStream().write(request.getBytes(UTF_8));

            await().until(() -> memory.used() > 0);
            await().until(() -> memory.used() == 0);

            stalled.setSoTimeout((int) PATIENCE.toMillis());
            assertThat(stalled.getInputStream().readAllBytes().length).isBetween(1, 7_000_000);
        } finally {
            strict.app().close();
        }
    }

    @Test
    void withoutHintsThePollFindsAChange() throws Exception {
        ChatNode polling = startWatchingNode("workflow.stream.poll-interval=100ms");
        post(page.chatId(), "First");
        try (Device device = new Device().connect(on(polling))) {
            post(page.chatId(), "Second");
            device.untilItShows("Second");

            node.update(
                    "update {schema}.stored_chat set title = 'Quiet', revision = revision + 1 where id = ?",
                    page.chatId());

            assertThat(device.until("chat").at("/chat/title").asString()).isEqualTo("Quiet");
        } finally {
            polling.app().close();
        }
    }

    @Test
    void anIdOfAnotherEraGivesASnapshotOnceTheChatHasChanged() throws Exception {
        post(page.chatId(), "First");
        try (Device device = new Device().connect(page).untilItShows("First")) {
            device.lastEventId = device.lastEventId.replaceFirst("\\.\\w+", ".1");
            post(page.chatId(), "Second");

            assertThat(device.connect(page).untilItShows("Second").types()).containsExactly("snapshot", "snapshot");
        }
    }

    @Test
    void aResponseFinishesAtTheEndOfItsLifeOnceItsSnapshotIsSent() {
        Watchers watchers = Watchers.start(node.bean(ChatStore.class), node.bean(StreamNode.class));
        Deadline now = Deadline.after(Duration.ZERO);
        var feed = watchers.watch(page.chatId(), null, new EmptyChatsViewer(), Room.UNLIMITED.lease(), now);

        assertThat(new String(feed.next().array(), UTF_8)).contains("snapshot");
        assertThat(feed.next()).isNull();
        assertThat(feed.finished()).isTrue();
    }

    private static final class EmptyChatsViewer implements Viewer {

        @Override
        public void admit(Snapshot snapshot) {}

        @Override
        public ObjectNode toJson(ChatMessage message, boolean queued) {
            throw new AssertionError(message);
        }

        @Override
        public ObjectNode toJson(ChatInfo chat) {
            throw new AssertionError(chat);
        }
    }

    static IntStream seeds() {
        return IntStream.rangeClosed(1, Integer.getInteger("events.seeds", 4));
    }

    /** One device stays, and one moves to the other node after every event and often falls behind. */
    @ParameterizedTest
    @MethodSource("seeds")
    void theEventsAddUpToTheHistoryWhereverAWatcherResumes(int seed) throws Exception {
        RandomChat chat = new RandomChat(new Random(seed), this);
        Random pace = new Random(-seed);
        try (Device steady = new Device().connect(on(other));
                Device restless = new Device().connect(on(other))) {
            steady.more();
            restless.more();
            for (int step = 1; step <= STEPS; step++) {
                chat.step();
                steady.catchUp(page);
                int events = step == STEPS ? Integer.MAX_VALUE : pace.nextInt(3) * pace.nextInt(5);
                for (; events > 0 && restless.isBehind(page); events--) {
                    restless.connect(on(restless.events.size() % 2 == 0 ? node : other))
                            .more();
                }
            }
            assertThat(List.of(steady, restless))
                    .allSatisfy(device -> assertThat(device.types()).containsOnlyOnce("snapshot"));
        } finally {
            page.delete();
        }
    }

    private ChatNode startWatchingNode(Object... parts) {
        return ChatNode.Server.NETTY.start(apps, Chat.of(turn -> Flux.never(), ChatAccess.owner()), parts);
    }

    private ChatPage on(ChatNode watched) {
        return watched.page(page.chatId(), page.user());
    }

    private void post(String chatId, String text) {
        history.append(chatId, "owner", List.of(ChatMessage.user(text, text)));
    }
}

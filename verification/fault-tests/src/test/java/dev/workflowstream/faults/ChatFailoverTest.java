package dev.workflowstream.faults;

import static dev.workflowstream.StreamState.CANCELLED;
import static dev.workflowstream.StreamState.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.faults.ChatPage.Message;
import dev.workflowstream.faults.ChatPage.Reply;
import dev.workflowstream.testing.FaultProxy;
import dev.workflowstream.testing.NotOnCitus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/**
 * Chats on two nodes, while the database fails over to a replica that lacks their last commits. The nodes outlive the
 * tests, and each test's replica is the next one's primary.
 */
@Order(3)
@Tag("extended")
@NotOnCitus("It starts its own server")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ChatFailoverTest {

    /** Many polls, and well within the time for which a node keeps an ended turn. */
    private static final Duration REPAIR = Duration.ofSeconds(15);

    @AutoClose
    final Nodes nodes = new Nodes();

    Server primary;
    Server replica;
    FaultProxy replication;
    ChatNode one;
    ChatNode two;
    ChatPage page;
    int names;

    /** Each has its own way to the database, so that a test decides which of them finds the new primary first. */
    record ChatNode(FaultNode app, FaultProxy database) {

        String url() {
            return app.url();
        }

        ScriptedChat agent() {
            return app.context().getBean(ScriptedChat.class);
        }
    }

    @BeforeAll
    void startNodes() throws IOException {
        primary = nodes.own(Server.started());
        one = startNode();
        two = startNode();
    }

    @BeforeEach
    void startReplica() throws Exception {
        replication = new FaultProxy(primary.port());
        replica = nodes.own(primary.replicate(replication.port()));
        page = newPage();
        connect(one, two);
    }

    /** After a test that failed early, the primary's next stop would wait for its silent replica. */
    @AfterEach
    void endReplication() {
        replication.close();
    }

    @Test
    void anAnswerThatRunsThroughAFailoverIsWhole() throws Exception {
        Script script = script(true);
        ChatPage partlyKept = newPage();
        Reply earlier = begin(partlyKept, one, List.of(question(script)));
        lag();
        Reply later = begin(page, one, List.of(question(script)));

        failOver(one, two);
        one.agent().release(script);

        assertHas(page, List.of(question(script), whole(later, script)));
        assertHas(partlyKept, List.of(question(script), whole(earlier, script)));
    }

    @Test
    void turnsThatTwoNodesFinishedAreWrittenAgain() throws Exception {
        lag();
        List<Message> shown = turn(two, turn(one, List.of()));

        failOver(one, two);

        assertHas(page, shown);
        assertHas(page, turn(two, shown));
    }

    @Test
    void turnsKeepTheirOrderWhenTheLaterOneIsRepairedFirst() throws Exception {
        lag();
        List<Message> shown = turn(two, turn(one, List.of()));
        Callable<?> repaired = witness(two);

        failOver(two);
        repaired.call();
        connect(one);

        assertHas(page, shown);
    }

    @Test
    void aQuestionThatIsAskedBeforeTheRepairComesAfterTheRepairedTurn() throws Exception {
        lag();
        List<Message> lost = turn(one, List.of());

        failOver(two);
        List<Message> shown = turn(two, lost);
        connect(one);

        assertHas(page, shown);
    }

    @Test
    void aQuestionThatIsUnderWayWhenItsChatIsLostIsAnswered() throws Exception {
        lag();
        List<Message> shown = new ArrayList<>(turn(one, List.of()));
        Script script = script(false);
        shown.add(question(script));
        FutureTask<Void> failover = new FutureTask<>(() -> {
            failOver(two);
            return null;
        });
        two.agent().checks.put(script, failover);

        Reply reply = page.ask(two.url(), shown);
        assertThat(failover).succeedsWithin(Duration.ZERO);
        shown.add(whole(reply.status == 503 ? page.ask(two.url(), shown) : reply, script));
        connect(one);

        assertHas(page, shown);
    }

    @Test
    void anEditHolds() throws Exception {
        List<Message> before = turn(two, turn(one, turn(one, List.of())));
        lag();
        List<Message> shown = edit(two, before, 2);

        failOver(one, two);

        assertHas(page, shown);
    }

    @Test
    void anEditHoldsWhenTheTurnsThatItReplacedAreRepairedAfterIt() throws Exception {
        List<Message> kept = turn(one, List.of());
        lag();
        List<Message> shown = edit(two, turn(one, turn(one, kept)), 2);
        Callable<?> editRepaired = witness(two);
        Callable<?> replacedRepaired = witness(one);

        failOver(two);
        editRepaired.call();
        connect(one);
        replacedRepaired.call();

        assertHas(page, shown);
    }

    @Test
    void anEditThatIsMadeBeforeTheRepairHolds() throws Exception {
        List<Message> kept = turn(one, List.of());
        lag();
        List<Message> lost = turn(one, turn(one, kept));
        Callable<?> repaired = witness(one);

        failOver(two);
        List<Message> shown = edit(two, lost, 2);
        connect(one);
        repaired.call();

        assertHas(page, shown);
    }

    @Test
    void aRegenerateThatIsMadeBeforeTheRepairHolds() throws Exception {
        List<Message> kept = turn(one, List.of());
        lag();
        List<Message> lost = turn(one, turn(one, kept));
        Callable<?> repaired = witness(one);

        failOver(two);
        List<Message> shown = new ArrayList<>(lost.subList(0, 3));
        Reply reply = page.regenerate(two.url(), shown, lost.get(3).id());
        shown.add(whole(reply, Script.of(shown.get(2).text())));
        connect(one);
        repaired.call();

        assertHas(page, shown);
    }

    @Test
    void aRegenerateOfAnAnswerWhoseEndIsLostIsRefusedUntilTheRepair() throws Exception {
        Script script = script(true);
        List<Message> asked = List.of(question(script));
        Reply reply = begin(page, one, asked);
        lag();
        one.agent().release(script);
        two.agent().release(script);
        Message first = whole(reply, script);

        failOver(two);
        assertThat(page.regenerate(two.url(), asked, first.id()).status).isEqualTo(409);
        connect(one);
        assertHas(page, List.of(question(script), first));

        Message second = whole(page.regenerate(two.url(), asked, first.id()), script);
        assertThat(second.id()).isNotEqualTo(first.id());
        assertHas(page, List.of(question(script), second));
    }

    @Test
    void aStoppedAnswerStaysStopped() throws Exception {
        Script script = script(true);
        lag();
        Reply reply = begin(page, one, List.of(question(script)));
        Message stopped = stop(reply, script);

        failOver(one, two);

        assertHas(page, List.of(question(script), stopped));
    }

    @Test
    void anAnswerCanBeStoppedAfterTheFailover() throws Exception {
        Script script = script(true);
        lag();
        Reply reply = begin(page, one, List.of(question(script)));

        failOver(one, two);
        assertHas(page, List.of(question(script), reply.read(0)));

        assertHas(page, List.of(question(script), stop(reply, script)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anApprovalThatIsGivenBeforeTheRepairHolds(boolean movedOn) throws Exception {
        Script script = script(false);
        askForTool(script);
        JsonNode waiting = awaitCall(one, "approval-requested");
        lag();
        if (movedOn) {
            turn(one, List.of());
        } else {
            assertThat(page.decide(one.url(), waiting, false)).isEqualTo(200);
        }
        awaitCall(one, "output-denied");
        Callable<?> repaired = witness(one);
        failOver(two);

        assertThat(page.decide(two.url(), waiting, true)).isEqualTo(200);
        JsonNode approved = awaitCall(two, "output-available");
        connect(one);
        repaired.call();

        assertThat(page.history(two.url()).array().toList())
                .hasSize(movedOn ? 4 : 2)
                .contains(approved);
    }

    @Test
    void anApprovalThatIsUnderWayWhenItsCallIsLostIsRefusedUntilTheRepair() throws Exception {
        Script ahead = script(true);
        Script script = script(false);
        begin(page, one, List.of(question(ahead)));
        askForTool(script);
        lag();
        one.agent().release(ahead);
        JsonNode waiting = awaitCall(one, "approval-requested");
        FutureTask<Void> failover = new FutureTask<>(() -> {
            failOver(two);
            return null;
        });
        two.agent().checks.put(script, failover);

        assertThat(page.decide(two.url(), waiting, true)).isEqualTo(404);
        assertThat(failover).succeedsWithin(Duration.ZERO);
        connect(one);

        assertThat(page.decide(two.url(), awaitCall(two, "approval-requested"), true))
                .isEqualTo(200);
        awaitCall(two, "output-available");
    }

    @Test
    void anApprovalThatIsRepairedFirstBringsItsCall() throws Exception {
        lag();
        askForTool(script(false));
        assertThat(page.decide(two.url(), awaitCall(one, "approval-requested"), true))
                .isEqualTo(200);
        JsonNode approved = awaitCall(two, "output-available");

        failOver(two);

        assertThat(awaitCall(two, "output-available").path("parts")).isEqualTo(approved.path("parts"));
        connect(one);
        eventually(() -> assertThat(page.history(two.url()).array()).hasSize(2).contains(approved));
    }

    @Test
    void aQuestionKeepsItsFile() throws Exception {
        byte[] image = new byte[100_000];
        new Random(1).nextBytes(image);
        Script script = script(false);
        String data = "data:image/png;base64," + Base64.getEncoder().encodeToString(image);
        lag();
        Reply reply = page.ask(one.url(), List.of(new Message("question", script.question(), null, data)));
        Message answer = whole(reply, script);
        String path = page.history(one.url()).messages().get(0).file();

        failOver(one, two);

        assertHas(page, List.of(new Message("question", script.question(), null, path), answer));
        eventually(() -> assertThat(page.download(two.url() + path).body()).isEqualTo(image));
        assertThat(page.as("bob").download(two.url() + path).statusCode()).isEqualTo(403);
    }

    @Test
    void aRepairDoesNotBringBackADeletedChat() throws Exception {
        turn(one, List.of());
        assertThat(page.delete(two.url()).status()).isEqualTo(204);
        lag();
        Callable<?> repaired = witness(one);

        failOver(one, two);
        repaired.call();

        assertThat(page.list(two.url()).chats()).doesNotContain(page.chat());
        assertThat(page.history(two.url()).body()).doesNotContain(page.user());
    }

    @Test
    void aChatThatIsDeletedBeforeItsRepairStaysDeleted() throws Exception {
        lag();
        turn(one, List.of());
        Callable<?> repaired = witness(one);

        failOver(two);
        assertThat(page.delete(two.url()).status()).isEqualTo(204);
        connect(one);
        repaired.call();

        assertThat(page.list(two.url()).chats()).doesNotContain(page.chat());
    }

    @Test
    void aUserWhoTakesTheIdOfALostChatGetsNoneOfItsTurns() throws Exception {
        lag();
        turn(one, List.of());
        Callable<?> repaired = witness(one);

        failOver(two);
        ChatPage taken = page.as("bob");
        Script script = new Script("bob", 4, false);
        Message answer = whole(taken.ask(two.url(), List.of(question(script))), script);
        connect(one);
        repaired.call();

        assertThat(taken.history(one.url()).messages()).containsExactly(question(script), answer);
        assertThat(taken.list(one.url()).body()).doesNotContain(page.user());
        assertThat(page.history(one.url()).status()).isEqualTo(403);
    }

    /** Asks the first node a question whose answer calls a tool that needs approval. */
    private void askForTool(Script script) throws InterruptedException {
        ScriptedTools.Order order = new ScriptedTools.Order(script.label(), ScriptedTools.ORDINARY, true, 0);
        page.submit(one.url(), question(script).toJson(), Map.of("order", order));
    }

    /** That answer, once it has ended with its call in this state. */
    private JsonNode awaitCall(ChatNode node, String state) {
        return Waits.patiently()
                .until(
                        () -> page.history(node.url())
                                .array()
                                .filter(answer ->
                                        answer.at("/parts/1/state").asString("").equals(state)
                                                && answer.at("/metadata/state")
                                                        .asString()
                                                        .equals("COMPLETED"))
                                .findAny(),
                        Optional::isPresent)
                .orElseThrow();
    }

    private ChatNode startNode() throws IOException {
        FaultProxy database = nodes.proxy(primary.port());
        String journal = "faults.journal=" + Files.createTempFile(Path.of("target"), "journal", null);
        return new ChatNode(nodes.webApp(Server.url(database.port()), ScriptedChat.ENABLED, journal), database);
    }

    /** The replica has everything so far, and gets nothing more. */
    private void lag() {
        replica.awaitReplayOf(primary);
        replication.swallow();
    }

    private void failOver(ChatNode... first) throws Exception {
        primary.crash();
        replica.promote();
        primary = replica;
        connect(first);
    }

    private void connect(ChatNode... some) {
        for (ChatNode node : some) {
            node.database().routeTo(primary.port());
        }
        for (ChatNode node : some) {
            node.app()
                    .context()
                    .getBean(HikariDataSource.class)
                    .getHikariPoolMXBean()
                    .softEvictConnections();
            Waits.until(() -> newPage().history(node.url()).status() == 200);
        }
    }

    /** Has the node answer in another chat. The result waits until the node has repaired that, its latest turn. */
    private Callable<?> witness(ChatNode node) throws InterruptedException {
        ChatPage other = newPage();
        Script script = script(false);
        Message answer = whole(other.ask(node.url(), List.of(question(script))), script);
        return () -> {
            eventually(() -> assertThat(other.history(node.url()).messages()).contains(answer));
            return null;
        };
    }

    /** Gives what the page shows afterwards. */
    private List<Message> turn(ChatNode node, List<Message> shown) throws InterruptedException {
        Script script = script(false);
        List<Message> messages = new ArrayList<>(shown);
        messages.add(question(script));
        messages.add(whole(page.ask(node.url(), messages), script));
        return messages;
    }

    private List<Message> edit(ChatNode node, List<Message> shown, int index) throws InterruptedException {
        Script script = script(false);
        List<Message> messages = new ArrayList<>(shown.subList(0, index));
        messages.add(Message.question(shown.get(index).id(), script));
        messages.add(whole(page.edit(node.url(), messages), script));
        return messages;
    }

    /** Returns when the page has all that the agent gives before it is released. */
    private static Reply begin(ChatPage page, ChatNode node, List<Message> messages) throws InterruptedException {
        String half = Script.of(messages.get(messages.size() - 1).text()).firstHalf();
        Reply reply = page.ask(node.url(), messages);
        assertThat(reply.read(half.length())).as("%s", reply.soFar()).returns(half, Message::text);
        return reply;
    }

    /** Stops the first node's answer on the second. */
    private Message stop(Reply reply, Script script) throws InterruptedException {
        assertThat(page.stop(two.url()).status()).isEqualTo(204);
        eventually(() -> assertThat(one.agent().cancelled).contains(script));
        Message answer = reply.readAll();
        assertThat(answer).isEqualTo(Message.answer(answer.id(), script.firstHalf(), CANCELLED));
        return answer;
    }

    private static Message whole(Reply reply, Script script) {
        Message answer = reply.readAll();
        assertThat(answer)
                .as("%s", reply.soFar())
                .isNotNull()
                .returns(COMPLETED, Message::state)
                .returns(script.answer(), Message::text);
        return answer;
    }

    /** The chat comes to have just these messages, and is its user's alone. */
    private void assertHas(ChatPage page, List<Message> messages) throws InterruptedException {
        for (ChatNode node : List.of(one, two)) {
            eventually(() -> assertThat(page.history(node.url()).messages()).isEqualTo(messages));
            assertThat(page.as("bob").history(node.url()).status()).isEqualTo(403);
        }
        assertThat(page.list(two.url()).chats()).containsOnlyOnce(page.chat());
        assertThat(page.as("bob").list(two.url()).chats()).doesNotContain(page.chat());
    }

    private static void eventually(ThrowingRunnable assertion) {
        Waits.patiently().atMost(REPAIR).untilAsserted(assertion);
    }

    private ChatPage newPage() {
        return new ChatPage("alice", "chat-" + ++names);
    }

    private Script script(boolean held) {
        return new Script("alice-" + ++names, 6, held);
    }

    private static Message question(Script script) {
        return Message.question(script.label(), script);
    }
}

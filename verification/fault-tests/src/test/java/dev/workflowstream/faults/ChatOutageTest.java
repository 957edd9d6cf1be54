package dev.workflowstream.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.StreamState;
import dev.workflowstream.faults.ChatPage.Message;
import dev.workflowstream.testing.FaultProxy;
import dev.workflowstream.testing.FaultProxy.Cut;
import dev.workflowstream.testing.NotOnCitus;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Chats while their database or their node is away. */
@Tag("extended")
@NotOnCitus("It starts its own server")
class ChatOutageTest {

    @AutoClose
    final Nodes nodes = new Nodes();

    @AutoClose("shutdownNow")
    final ExecutorService threads = Executors.newCachedThreadPool();

    final ChatPage page = new ChatPage("alice", "chat");

    @Test
    void whileTheDatabaseIsAwayEveryRouteAnswers503() throws Exception {
        Server server = nodes.own(Server.started());
        String node = nodes.webApp(
                        Server.url(server.port()),
                        ScriptedChat.ENABLED,
                        "workflow.stream.deadlines.append=1s",
                        "workflow.stream.deadlines.page=1s",
                        "spring.datasource.hikari.connection-timeout=1000")
                .url();
        List<Message> shown = new ArrayList<>();
        askUntilAnswered(node, shown);

        server.crash();
        List<Message> refused = List.of(Message.question("refused", new Script("alice-refused", 2, false)));
        List<Callable<Integer>> requests = List.of(
                () -> new ChatPage("alice", "other").ask(node, refused).status,
                () -> page.history(node).status(),
                () -> page.resume(node).status(),
                () -> page.stop(node).status(),
                () -> page.rename(node).status(),
                () -> page.list(node).status(),
                () -> new ChatPage("alice", "other").delete(node).status());
        assertThat(threads.invokeAll(requests)).map(Future::get).containsOnly(503);

        Future<?> restarts = threads.submit(() -> {
            server.start();
            server.restart(false);
            server.restart(true);
            return null;
        });
        do {
            askUntilAnswered(node, shown);
        } while (!restarts.isDone());
        restarts.get();
        askUntilAnswered(node, shown);

        assertThat(page.history(node).messages()).isEqualTo(shown);
    }

    @Test
    void aQuestionWhoseCommitIsCutOffIsStoredOnce() throws Exception {
        FaultProxy proxy = nodes.proxy(Server.shared());
        String node =
                nodes.webApp(Server.url(proxy.port()), ScriptedChat.ENABLED).url();
        List<Message> shown = new ArrayList<>();

        for (Cut cut : List.of(Cut.BEFORE_REQUEST, Cut.AFTER_REQUEST, Cut.BEFORE_ITS_ANSWER)) {
            Future<Boolean> sprung = proxy.cut(cut, "alice-" + shown.size() + " ");
            askUntilAnswered(node, shown);
            assertThat(sprung).as("%s", cut).isDone();
        }

        assertThat(page.history(node).messages()).isEqualTo(shown);
    }

    /** The node is killed with one answer half written, and inside its listener for another. */
    @Test
    void afterKillAnotherNodeFailsTheAnswerAndTellsTheListener() throws Exception {
        String url = Server.url(Server.shared());
        String lease = "workflow.stream.lease-time=4s";
        Program killed = nodes.process(url, ScriptedChat.ENABLED, ScriptedChat.HANGING_LISTENER, lease);
        List<Message> shown = new ArrayList<>();
        askUntilAnswered(killed.url(), shown);
        String completed = shown.get(1).id() + " COMPLETED";
        Waits.until(() -> heard(killed.url()).contains(completed));
        Script script = new Script("alice-cut", 6, true);
        shown.add(Message.question("cut", script));
        Message open = page.ask(killed.url(), shown).read(script.firstHalf().length());
        String survivor = nodes.webApp(url, ScriptedChat.ENABLED, lease).url();

        killed.kill();

        // No request about the chat comes first, which might do the survivor's work for it.
        Waits.patiently()
                .untilAsserted(() -> assertThat(heard(survivor)).containsOnly(completed, open.id() + " FAILED"));
        shown.add(Message.answer(open.id(), script.firstHalf(), StreamState.FAILED));
        assertThat(page.history(survivor).messages()).isEqualTo(shown);
        askUntilAnswered(survivor, shown);
        assertThat(page.history(survivor).messages()).isEqualTo(shown);
    }

    private static List<String> heard(String node) throws InterruptedException {
        List<String> lines = new ArrayList<>();
        Clients.post(node + "/heard", lines::add);
        return lines;
    }

    /** Repeats one question until its answer ends, and adds both to what the page shows. */
    private void askUntilAnswered(String node, List<Message> shown) {
        Script script = new Script("alice-" + shown.size(), 2, false);
        shown.add(Message.question(script.label(), script));
        shown.add(Waits.patiently()
                .until(
                        () -> {
                            ChatPage.Reply reply = page.ask(node, shown);
                            Message answer = reply.readAll();
                            assertThat(reply.status).as("%s", reply.soFar()).isIn(200, 503);
                            return answer;
                        },
                        answer -> answer != null && answer.state() != StreamState.OPEN));
    }
}

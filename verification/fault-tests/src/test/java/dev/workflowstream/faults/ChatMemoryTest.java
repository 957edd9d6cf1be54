package dev.workflowstream.faults;

import static dev.workflowstream.StreamState.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.faults.ChatPage.Message;
import dev.workflowstream.faults.ChatPage.Reply;
import dev.workflowstream.faults.ChatPage.Response;
import dev.workflowstream.testing.NotOnCitus;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.DigestUtils;
import org.springframework.util.function.ThrowingFunction;
import tools.jackson.databind.json.JsonMapper;

/**
 * Large requests to a chat in a JVM of its own, which exits at its first {@code OutOfMemoryError}. Answers are held and
 * responses left unread until every request has its status, so that all of them need their memory at once.
 */
@Order(3)
@Tag("extended")
@NotOnCitus("It starts its own server")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ChatMemoryTest {

    private static final String ROW = "{\"a\":1}";

    /** With these, a request is just under the 4 MB that it may have. */
    private static final int MOST_ROWS = ((4 << 20) - 1000) / (ROW.length() + 1);

    @AutoClose
    final Nodes nodes = new Nodes();

    @AutoClose("shutdownNow")
    final ExecutorService threads = Executors.newCachedThreadPool();

    Program node;
    int names;

    @BeforeAll
    void startNodeIn256Megabytes() throws IOException {
        node = start(256, "servlet");
    }

    @AfterEach
    void endHeldAnswers() throws InterruptedException {
        assertThat(node.process().isAlive())
                .as("the node has had enough memory")
                .isTrue();
        release();
    }

    @Test
    void threeTablesOfFourMegabytesAreServedOrRefused() throws Exception {
        List<Reply> replies = atOnce(newPages(3), page -> countRows(page, MOST_ROWS));

        assertOthersAreServed();
        assertThat(replies).extracting(reply -> reply.status).isSubsetOf(200, 413, 503);
        assertThat(finish(replies)).isSubsetOf(MOST_ROWS + ".");
    }

    @Test
    void twelveOfTheLargestTablesThatAreTakenDoNotAddUp() throws Exception {
        int rows = largestTableThatIsTaken();

        List<Reply> replies = atOnce(newPages(12), page -> countRows(page, rows));

        assertOthersAreServed();
        assertThat(replies).extracting(reply -> reply.status).contains(200).isSubsetOf(200, 503);
        assertThat(finish(replies)).containsOnly(rows + ".");
    }

    @ParameterizedTest(name = "the table comes before the chat's id: {0}")
    @ValueSource(booleans = {false, true})
    void threeTablesOfARefusedCallerHarmNobody(boolean tableFirst) throws Exception {
        ChatPage page = newPage();
        List<Message> shown = greet(page);

        List<Reply> replies = atOnce(
                Collections.nCopies(3, page.as("mallory")),
                other -> other.askWithTable(
                        node.url(), question(HeavyChatApp.COUNT_ROWS), table(MOST_ROWS), tableFirst));

        assertOthersAreServed();
        assertThat(replies).extracting(reply -> reply.status).containsOnly(403);
        assertThat(page.history(node.url()).messages()).isEqualTo(shown);
    }

    @Test
    void twelveLoadsOfANineMegabyteHistoryAreServedOrRefused() throws Exception {
        ChatPage page = fill(newPage(), 10);

        List<Reply> replies = atOnce(Collections.nCopies(12, page), each -> each.beginHistory(node.url()));

        assertOthersAreServed();
        assertThat(replies).extracting(reply -> reply.status).contains(200).isSubsetOf(200, 503);
        for (Reply reply : replies) {
            Response response = reply.toTheEnd();
            if (reply.status == 200) {
                assertHasLongMessages(response, 10);
            }
        }
        assertHasLongMessages(page.history(node.url()), 10);
    }

    @Test
    void eightAnswersInLongChatsAreServedOrRefused() throws Exception {
        List<ChatPage> pages = newPages(8);
        for (ChatPage page : pages) {
            fill(page, 25);
        }

        List<Reply> replies = atOnce(pages, this::countMessages);

        assertOthersAreServed();
        assertThat(replies).extracting(reply -> reply.status).contains(200).isSubsetOf(200, 503);
        List<String> counts = new ArrayList<>(finish(replies));
        for (int i = 0; i < pages.size(); i++) {
            if (replies.get(i).status == 503) {
                counts.addAll(finish(List.of(countMessages(pages.get(i)))));
            }
        }
        assertThat(counts)
                .as("the messages that the agent got in each chat, at once or when it was asked again")
                .hasSize(8)
                .allSatisfy(count -> assertThat(Double.parseDouble(count)).isGreaterThan(5));
    }

    @ParameterizedTest
    @CsvSource({"servlet, TomcatWebServer", "reactive, NettyWebServer"})
    void aFileOf20MegabytesGoesToTheAgentAndBackThroughAHeapOf64(String stack, String server) throws Exception {
        byte[] file = new byte[20 << 20];
        new Random(1).nextBytes(file);
        ChatPage page = newPage();
        try (Program small = start(64, stack)) {
            assertThat(call(small, "/server")).containsExactly(server);
            Response uploaded = page.upload(small.url(), "large.png", file);
            assertThat(uploaded.status()).as("%s", uploaded).isEqualTo(201);
            String path = JsonMapper.shared()
                    .readTree(uploaded.body())
                    .required("url")
                    .stringValue();

            Reply reply = page.ask(small.url(), List.of(new Message("question", HeavyChatApp.DIGEST_FILE, null, path)));
            assertThat(completed(reply).text()).isEqualTo(DigestUtils.md5DigestAsHex(file));

            String url =
                    small.url() + page.history(small.url()).messages().get(0).file();
            for (HttpResponse<byte[]> download : atOnce(Collections.nCopies(3, url), page::download)) {
                assertThat(download.statusCode()).isEqualTo(200);
                assertThat(Arrays.mismatch(download.body(), file))
                        .as("the first byte that differs")
                        .isEqualTo(-1);
            }
            assertThat(small.process().isAlive())
                    .as("the node has had enough memory")
                    .isTrue();
        }
    }

    private Program start(int megabytes, String stack) throws IOException {
        return nodes.process(
                HeavyChatApp.class,
                megabytes,
                Server.url(Server.shared()),
                "spring.main.web-application-type=" + stack);
    }

    /** To within a quarter. */
    private int largestTableThatIsTaken() throws InterruptedException {
        for (int rows = MOST_ROWS; rows > 1000; rows -= rows / 4) {
            Reply reply = countRows(newPage(), rows);
            if (reply.status != 413) {
                assertThat(finish(List.of(reply))).containsExactly(rows + ".");
                return rows;
            }
        }
        throw new AssertionError("Even a small table is refused");
    }

    private Reply countRows(ChatPage page, int rows) throws InterruptedException {
        return begun(page.askWithTable(node.url(), question(HeavyChatApp.COUNT_ROWS), table(rows), false));
    }

    private Reply countMessages(ChatPage page) throws InterruptedException {
        return begun(page.ask(node.url(), question(HeavyChatApp.COUNT_MESSAGES)));
    }

    /** Returns when it is refused, or the agent holds its prompt. */
    private static Reply begun(Reply reply) {
        reply.read(1);
        return reply;
    }

    /** Lets the held answers end, and gives the texts of those that were not refused. */
    private List<String> finish(List<Reply> replies) throws InterruptedException {
        release();
        return replies.stream()
                .filter(reply -> reply.status == 200)
                .map(reply -> completed(reply).text())
                .toList();
    }

    private void release() throws InterruptedException {
        call(node, "/release");
    }

    private ChatPage fill(ChatPage page, int messages) throws InterruptedException {
        assertThat(call(node, "/fill/%s/%s/%d".formatted(page.user(), page.chat(), messages)))
                .containsExactly("filled");
        return page;
    }

    private static List<String> call(Program app, String path) throws InterruptedException {
        List<String> lines = new ArrayList<>();
        Clients.post(app.url() + path, lines::add);
        return lines;
    }

    /** Each request goes once, so a 503 fails this. */
    private void assertOthersAreServed() throws InterruptedException {
        ChatPage page = newPage().as("bob");
        List<Message> shown = greet(page);
        assertThat(page.history(node.url()).messages()).isEqualTo(shown);
        assertThat(page.list(node.url()).chats()).contains(page.chat());
    }

    /** Gives what the page shows afterwards. */
    private List<Message> greet(ChatPage page) throws InterruptedException {
        List<Message> question = question(HeavyChatApp.GREET);
        return List.of(question.get(0), completed(page.ask(node.url(), question)));
    }

    /** Compares hash codes, since a failure would print the texts. */
    private static void assertHasLongMessages(Response history, int count) {
        assertThat(history.messages().stream().map(message -> message.text().hashCode()))
                .isEqualTo(IntStream.range(0, count)
                        .mapToObj(index -> HeavyChatApp.longText(index).hashCode())
                        .toList());
    }

    private static Message completed(Reply reply) {
        Message answer = reply.readAll();
        assertThat(answer).as("%s", reply.soFar()).isNotNull().returns(COMPLETED, Message::state);
        return answer;
    }

    private <T, R> List<R> atOnce(List<T> inputs, ThrowingFunction<T, R> request) throws Exception {
        List<R> results = new ArrayList<>();
        for (Future<R> result : threads.invokeAll(inputs.stream()
                .<Callable<R>>map(input -> () -> request.applyWithException(input))
                .toList())) {
            results.add(result.get());
        }
        return results;
    }

    private static List<Message> question(String text) {
        return List.of(new Message("question", text, null, null));
    }

    private static String table(int rows) {
        return "[" + String.join(",", Collections.nCopies(rows, ROW)) + "]";
    }

    private List<ChatPage> newPages(int count) {
        return Stream.generate(this::newPage).limit(count).toList();
    }

    private ChatPage newPage() {
        return new ChatPage("alice", "chat-" + ++names);
    }
}

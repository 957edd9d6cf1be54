package dev.workflowstream.benchmarks.scenarios;

import static dev.workflowstream.benchmarks.contenders.ChatServer.ANSWER;
import static dev.workflowstream.benchmarks.contenders.ChatServer.QUESTION;
import static dev.workflowstream.benchmarks.harness.Shown.IF_MISSED;
import static dev.workflowstream.benchmarks.harness.Shown.MANUAL;
import static java.util.Objects.requireNonNull;

import dev.workflowstream.benchmarks.contenders.App;
import dev.workflowstream.benchmarks.contenders.ChatBrowser;
import dev.workflowstream.benchmarks.contenders.ChatServer;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Child;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatInfo;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.Part;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.function.ThrowingConsumer;
import org.springframework.util.function.ThrowingFunction;
import tools.jackson.databind.json.JsonMapper;

/** What each use of the chat module costs, over HTTP and in Java, for a small and a large user or chat. */
public final class ChatRoutes {

    private static final List<String> COLUMNS =
            List.of("Work", "HTTP, small", "HTTP, large", "Java, small", "Java, large");
    private static final int FEW_CHATS = 10;
    private static final int PAGE = 50;
    private static final double ABOUT_THE_SAME = 0.8;
    private static final String TALKER = "talker";

    /** Keeps the work at an answer's end away from its first token, and from the next answer's. */
    private static final int PAUSE_MILLIS = 5;

    private static final int UNTIL_STOPPED = 60_000;
    private static final ThrowingFunction<Size, Double> NO_SUCH_WAY = size -> Double.NaN;

    /** A user with so many chats, and a chat of the talker's with so many messages. */
    private record Size(String name, int chats, int messages) {

        ChatUser user() {
            return ChatUser.named(name);
        }
    }

    private final Lab lab;
    private final Stage stage;
    private final ChatBrowser browser;
    private final ChatHistory history;
    private final Size small = new Size("small", FEW_CHATS, PAGE);
    private final Size large;

    public ChatRoutes(Lab lab) throws Exception {
        this.lab = lab;
        stage = lab.stage();
        browser = new ChatBrowser(ChatServer.start(stage, Child.CLASS_PATH), TALKER);
        history = stage.own(App.start(stage.url, List.of())).getBean(ChatHistory.class);
        large = new Size("large", 2 * FEW_CHATS * lab.options.scaled(5_000), 2 * PAGE * lab.options.scaled(500));
    }

    public void run() throws Exception {
        firstTokens();
        Timing.progress("Writing %,d chats".formatted(large.chats));
        for (Size size : List.of(small, large)) {
            giveChats(size);
            ChatServer.fill(history, TALKER, size.name, size.messages);
        }
        stage.settle();
        pages();
        row(
                "Rename a chat",
                size -> rename(size, title -> browser.rename(size.name, title)),
                size -> rename(size, title -> history.rename(size.name, title)));
        row("Annotate a message", NO_SUCH_WAY, this::annotate);
        row("Append a message", NO_SUCH_WAY, this::append);
        row("Resume, until the first token", size -> interrupt(size, true), NO_SUCH_WAY);
        row("Stop, until the answer's response ends", size -> interrupt(size, false), NO_SUCH_WAY);
        files();
        row(
                "Delete a chat",
                size -> delete(size, chat -> browser.send("DELETE", "/" + chat)),
                size -> delete(size, history::delete));
        once("Export a user", this::export);
        once("Erase a user", size -> {
            double millis = time(() -> history.erase(size.user()), erased -> erased == size.chats);
            if (size.equals(small)) {
                giveChats(small);
            }
            return millis;
        });
    }

    private void firstTokens() throws Exception {
        List<ChatBrowser> browsers = new ArrayList<>(List.of(browser));
        try (Stage released = lab.stage()) {
            if (lab.options.peers()) {
                browsers.add(new ChatBrowser(ChatServer.start(released, Child.releasedClassPath()), TALKER));
            }
            List<Callable<Double>> sides = new ArrayList<>();
            for (ChatBrowser each : browsers) {
                String longChat = each.newChat(large.messages);
                Timing.together(4, thread -> {
                    for (int i = 0; i < lab.options.scaled(600); i++) {
                        each.ask(i % 2 == 0 ? newId() : each.newChat(PAGE), 0).text();
                    }
                });
                sides.add(() -> firstToken(each, newId()));
                sides.add(() -> firstToken(each, each.newChat(PAGE)));
                sides.add(() -> firstToken(each, longChat));
            }
            List.of(stage, released).forEach(Stage::settle);
            List<Double> waits = medians(24, sides);
            List<String> chats = List.of("a new chat", "a chat of " + PAGE, "a chat of %,d".formatted(large.messages));
            for (int i = 0; i < chats.size(); i++) {
                int side = i;
                lab.compare(MANUAL, "First token in " + chats.get(i), Unit.MILLIS, () -> waits.get(side))
                        .peer("released version", 1, () -> waits.get(side + chats.size()))
                        .runOnce();
            }
        }
    }

    private static double firstToken(ChatBrowser browser, String chat) throws Exception {
        Thread.sleep(PAUSE_MILLIS);
        ChatBrowser.Answer answer = browser.ask(chat, PAUSE_MILLIS);
        Assert.state(answer.text().equals(ANSWER), "A wrong answer");
        return answer.firstTokenMillis;
    }

    private void pages() throws Exception {
        Instant deep = Instant.MAX;
        for (int left = large.chats - FEW_CHATS; left > 0; left -= 1000) {
            List<ChatInfo> page = history.list(large.user(), deep, Math.min(left, 1000));
            deep = page.get(page.size() - 1).updatedAt();
        }
        Instant lastPage = deep;
        pages("10 chats", (size, isDeep, http) -> chats(size, isDeep ? lastPage : null, http));
        pages(PAGE + " messages", this::messages);
    }

    private interface Page {
        double load(Size size, boolean deep, boolean http) throws Exception;
    }

    private void pages(String of, Page page) throws Exception {
        List<Callable<Double>> sides = new ArrayList<>();
        for (boolean http : List.of(true, false)) {
            sides.add(() -> page.load(small, false, http));
            sides.add(() -> page.load(large, false, http));
            sides.add(() -> page.load(large, true, http));
        }
        List<Double> times = medians(10, sides);
        point("The latest " + of, List.of(times.get(0), times.get(1), times.get(3), times.get(4)));
        point("The oldest " + of, List.of(Double.NaN, times.get(2), Double.NaN, times.get(5)));
        for (int side : List.of(1, 2, 4, 5)) {
            String work = "The %s %s, %s, large"
                    .formatted(side % 3 == 1 ? "latest" : "oldest", of, side < 3 ? "HTTP" : "Java");
            lab.compare(IF_MISSED, work, Unit.MILLIS, () -> times.get(side))
                    .against("small", ABOUT_THE_SAME, () -> times.get(side - side % 3))
                    .runOnce();
        }
    }

    private double chats(Size size, @Nullable Instant before, boolean http) throws Exception {
        ChatBrowser owner = new ChatBrowser(browser.port(), size.name);
        String query = "?limit=" + FEW_CHATS + (before == null ? "" : "&before=" + before);
        return http
                ? time(
                        () -> owner.send("GET", query),
                        body -> JsonMapper.shared().readTree(body).size() == FEW_CHATS)
                : time(() -> history.list(size.user(), before, FEW_CHATS), chats -> chats.size() == FEW_CHATS);
    }

    private double messages(Size size, boolean deep, boolean http) throws Exception {
        int first = deep ? 0 : size.messages - PAGE;
        List<String> ids =
                IntStream.range(first, first + PAGE).mapToObj(String::valueOf).toList();
        return http
                ? time(
                        () -> browser.send("GET", "/" + size.name + "/messages" + (deep ? "?before=" + PAGE : "")),
                        body -> JsonMapper.shared()
                                .readTree(body)
                                .findValuesAsString("id")
                                .equals(ids))
                : time(
                        () -> deep ? history.before(size.name, "" + PAGE, PAGE) : history.latest(size.name, PAGE),
                        page -> page.stream().map(ChatMessage::id).toList().equals(ids));
    }

    private double rename(Size size, ThrowingConsumer<String> rename) {
        String title = newId();
        double millis = Timing.millis(() -> rename.accept(title));
        Assert.state(title.equals(history.find(size.name).orElseThrow().title()), "A wrong title");
        return millis;
    }

    private double annotate(Size size) {
        String vote = newId();
        double millis = Timing.millis(() -> history.annotate(size.name, "1", Map.of("vote", vote)));
        ChatMessage annotated = history.before(size.name, "2", 1).get(0);
        Assert.state(annotated.metadata().path("vote").asString().equals(vote), "A wrong vote");
        return millis;
    }

    private double append(Size size) throws Exception {
        String chat = size.equals(small) ? browser.newChat(PAGE) : size.name;
        return Timing.millis(() -> history.append(chat, TALKER, List.of(ChatMessage.user(newId(), QUESTION))));
    }

    /** Resumes an answer and stops it, and times one of the two. */
    private double interrupt(Size size, boolean timeResume) throws Exception {
        String chat = size.equals(small) ? browser.newChat(PAGE) : size.name;
        ChatBrowser.Answer asked = browser.ask(chat, UNTIL_STOPPED);
        ChatBrowser.Answer resumed = browser.resume(chat);
        double stop = time(
                () -> {
                    browser.send("POST", "/" + chat + "/stop");
                    return asked.text();
                },
                text -> !text.equals(ANSWER));
        Assert.state(ANSWER.startsWith(resumed.text()), "A wrong answer");
        return timeResume ? resumed.firstTokenMillis : stop;
    }

    private void files() throws Exception {
        byte[] file = new byte[lab.options.scaled(20_000_000)];
        new Random(1).nextBytes(file);
        String of = " of %s MB".formatted(Unit.round(file.length / 1e6));
        List<Part> parts = List.of(Part.File.of("application/pdf", null, file));
        row(
                "Upload" + of,
                size -> Timing.millis(() -> browser.upload(size.name, file)),
                size -> Timing.millis(() -> history.append(
                        size.name, TALKER, List.of(ChatMessage.user(newId(), "").withParts(parts)))));
        Map<Size, String> paths =
                Map.of(small, browser.upload(small.name, file), large, browser.upload(large.name, file));
        Predicate<byte[]> same = bytes -> Arrays.equals(bytes, file);
        row(
                "Download" + of,
                size -> time(() -> browser.send("GET", requireNonNull(paths.get(size))), same),
                size -> time(
                        () -> history.latest(size.name, 1)
                                .get(0)
                                .parts(Part.File.class)
                                .get(0)
                                .content()
                                .getContentAsByteArray(),
                        same));
    }

    private double delete(Size size, ThrowingConsumer<String> delete) {
        String chat = newId();
        ChatServer.fill(history, TALKER, chat, size.messages);
        double millis = Timing.millis(() -> delete.accept(chat));
        Assert.state(history.find(chat).isEmpty(), "The chat is still there");
        return millis;
    }

    private double export(Size size) {
        long[] written = {0};
        double millis = Timing.millis(() -> history.export(size.user(), new OutputStream() {
            @Override
            public void write(int one) {
                written[0]++;
            }

            @Override
            public void write(byte[] bytes, int from, int length) {
                written[0] += length;
            }
        }));
        Assert.state(written[0] > (long) size.chats * (QUESTION + ANSWER).length(), "The export is too short");
        return millis;
    }

    private void giveChats(Size size) {
        Timing.together(FEW_CHATS, thread -> {
            for (int i = 0; i < size.chats / FEW_CHATS; i++) {
                ChatServer.fill(history, size.name, newId(), 2);
            }
        });
    }

    private void row(String work, ThrowingFunction<Size, Double> http, ThrowingFunction<Size, Double> java)
            throws Exception {
        point(
                work,
                medians(
                        3,
                        List.of(
                                () -> http.apply(small),
                                () -> http.apply(large),
                                () -> java.apply(small),
                                () -> java.apply(large))));
    }

    /** For Java's work on a whole user, which is too long to repeat for the large one. */
    private void once(String work, ThrowingFunction<Size, Double> java) throws Exception {
        point(
                work,
                List.of(
                        Double.NaN,
                        Double.NaN,
                        medians(2, List.of(() -> java.apply(small))).get(0),
                        java.apply(large)));
    }

    private void point(String work, List<Double> millis) {
        lab.report.point(
                COLUMNS,
                Stream.concat(Stream.of(work), millis.stream().map(Unit.MILLIS::format))
                        .toArray(String[]::new));
    }

    /** The sides take turns at each request, since what counts is the small difference between them. */
    private List<Double> medians(int seconds, List<Callable<Double>> sides) throws Exception {
        return Timing.inTurns(Duration.ofSeconds(lab.options.seconds(seconds)), sides);
    }

    /** Checks the result after the clock has stopped. */
    private static <T> double time(Callable<T> work, Predicate<T> isRight) throws Exception {
        long began = System.nanoTime();
        T result = work.call();
        double millis = (System.nanoTime() - began) / 1e6;
        Assert.state(isRight.test(result), "A wrong result");
        return millis;
    }

    private static String newId() {
        return UUID.randomUUID().toString();
    }
}

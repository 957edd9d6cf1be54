package dev.workflowstream.benchmarks.scenarios;

import dev.workflowstream.benchmarks.contenders.App;
import dev.workflowstream.benchmarks.contenders.ChatBrowser;
import dev.workflowstream.benchmarks.contenders.ChatServer;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import dev.workflowstream.chat.ChatHistory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** The chat's common requests over HTTP, one at a time, for a small and a large chat or user. */
public final class Chats {

    private static final int CHATS = 10;
    private static final int MESSAGES = 50;
    private static final String TALKER = "talker";

    private final Lab lab;
    private final Stage stage;
    private final ChatBrowser browser;
    private final ChatHistory history;

    public Chats(Lab lab) throws Exception {
        this.lab = lab;
        stage = lab.stage();
        browser = new ChatBrowser(ChatServer.start(stage), TALKER);
        history = stage.own(App.start(stage.url, List.of())).getBean(ChatHistory.class);
    }

    public void run() throws Exception {
        int messages = MESSAGES * lab.options.scaled(1_000);
        int chats = CHATS * lab.options.scaled(1_000);
        String longChat = newChat(TALKER, messages);
        String page = "The latest %d messages of a chat of %,d";
        String list = "The latest %d chats of a user with %,d";
        Map<String, Callable<Double>> pages = new LinkedHashMap<>();
        pages.put(page.formatted(MESSAGES, MESSAGES), page(newChat(TALKER, MESSAGES), MESSAGES));
        pages.put(page.formatted(MESSAGES, messages), page(longChat, messages));
        pages.put(list.formatted(CHATS, CHATS), list("few", CHATS));
        pages.put(list.formatted(CHATS, chats), list("many", chats));
        stage.settle();
        measure(1_500, pages);

        Timing.together(
                4,
                thread -> { // A turn takes many more requests to warm up than there are samples.
                    for (int i = 0; i < lab.options.scaled(600); i++) {
                        browser.ask(i % 4 == 0 ? newChat(TALKER, MESSAGES) : newId());
                    }
                });
        Map<String, Callable<Double>> questions = new LinkedHashMap<>();
        questions.put("The first token in a new chat", () -> firstToken(newId()));
        questions.put("The first token in a chat of %,d".formatted(messages), () -> firstToken(longChat));
        measure(200, questions);
    }

    private double firstToken(String chat) throws Exception {
        Thread.sleep(5); // The last answer's end is no part of this one.
        return browser.ask(chat);
    }

    private Callable<Double> page(String chat, int messages) {
        List<String> ids = IntStream.range(messages - MESSAGES, messages)
                .mapToObj(String::valueOf)
                .toList();
        return () -> browser.page("/" + chat + "/messages", ids);
    }

    /** Gives a user so many chats. The latest are made one after another, so that their order is known. */
    private Callable<Double> list(String user, int chats) {
        Timing.together(CHATS, thread -> {
            for (int i = 1; i < chats / CHATS; i++) {
                newChat(user, 2);
            }
        });
        List<String> ids = new ArrayList<>();
        for (int i = 0; i < CHATS; i++) {
            ids.add(0, newChat(user, 2));
        }
        return () -> new ChatBrowser(browser.port(), user).page("?limit=" + CHATS, ids);
    }

    /** They take turns at each request, since what counts is the small difference between them. */
    private void measure(int rounds, Map<String, Callable<Double>> rows) throws Exception {
        Iterator<Double> millis = Timing.inTurns(lab.options.rounds(rounds), Duration.ZERO, List.copyOf(rows.values()))
                .iterator();
        rows.keySet().forEach(work -> lab.report.figure(work, Unit.MILLIS, millis.next()));
    }

    private String newChat(String user, int messages) {
        String chat = newId();
        ChatServer.fill(history, user, chat, messages);
        return chat;
    }

    private static String newId() {
        return UUID.randomUUID().toString();
    }
}

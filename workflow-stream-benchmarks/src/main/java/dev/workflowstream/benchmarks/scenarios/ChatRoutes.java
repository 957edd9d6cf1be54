package dev.workflowstream.benchmarks.scenarios;

import static dev.workflowstream.benchmarks.contenders.ChatBrowser.PAGE;
import static dev.workflowstream.benchmarks.contenders.ChatServer.BARE_PIPE;
import static dev.workflowstream.benchmarks.contenders.ChatServer.CHAT;
import static dev.workflowstream.benchmarks.harness.Shown.IF_MISSED;
import static dev.workflowstream.benchmarks.harness.Shown.MANUAL;

import dev.workflowstream.benchmarks.contenders.ChatBrowser;
import dev.workflowstream.benchmarks.contenders.ChatServer;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Comparison;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;

/** What the chat module costs a user: the wait for the first token, and for the history. */
public record ChatRoutes(Lab lab) {

    /** Keeps the work at an answer's end away from its first token. */
    private static final int PAUSE_MILLIS = 10;

    private static final double MOST_ADDED_MILLIS = 5;
    private static final double ABOUT_THE_SAME = 0.8;

    public void run() throws Exception {
        Stage stage = lab.stage();
        ChatBrowser browser = new ChatBrowser(ChatServer.start(stage));
        int messages = Math.max(PAGE, lab.options.scaled(5_000));
        Timing.progress("Writing a chat of %,d messages".formatted(messages));
        for (int written = 0; written < messages; written += 2) {
            browser.ask(CHAT, "long", 0);
            // These warm the other sides up.
            browser.ask(BARE_PIPE, newChat(), 0);
            if (written < PAGE) {
                browser.ask(CHAT, "short", 0);
            } else if (written % 8 == 0) {
                browser.load("short");
            }
        }
        stage.settle();

        List<Double> loads = medians(3, List.of(() -> browser.load("long"), () -> browser.load("short")));
        lab.compare(
                        MANUAL,
                        "Loading the last %d messages of %,d".formatted(PAGE, messages),
                        Unit.MILLIS,
                        () -> loads.get(0))
                .against("a chat of " + PAGE, ABOUT_THE_SAME, () -> loads.get(1))
                .runOnce();

        List<Double> waits = medians(
                6,
                List.of(
                        () -> browser.ask(BARE_PIPE, newChat(), PAUSE_MILLIS),
                        () -> browser.ask(CHAT, newChat(), PAUSE_MILLIS),
                        () -> browser.ask(CHAT, "long", PAUSE_MILLIS)));
        firstToken("a new chat", waits.get(1), waits.get(0));
        firstToken("a chat of %,d".formatted(messages), waits.get(2), waits.get(0));
    }

    private void firstToken(String chat, double ours, double bare) throws Exception {
        lab.compare(IF_MISSED, "First token in " + chat, Unit.MILLIS, () -> ours)
                .against("a bare pipe", Comparison.NO_TARGET, () -> bare)
                .runOnce();
        lab.report.atMost(MANUAL, "Added to the first token in " + chat, Unit.MILLIS, ours - bare, MOST_ADDED_MILLIS);
    }

    /** The sides take turns at each request, since what counts is the small difference between them. */
    private List<Double> medians(int seconds, List<Callable<Double>> sides) throws Exception {
        return Timing.inTurns(Duration.ofSeconds(lab.options.seconds(seconds)), sides);
    }

    private static String newChat() {
        return UUID.randomUUID().toString();
    }
}

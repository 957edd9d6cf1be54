package dev.workflowstream.benchmarks.scenarios;

import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Unit;
import dev.workflowstream.benchmarks.load.Rig;
import dev.workflowstream.benchmarks.load.Route;
import dev.workflowstream.benchmarks.load.Setup;
import dev.workflowstream.benchmarks.load.Window;
import java.time.Duration;
import java.util.List;
import org.springframework.util.Assert;

/** One chat node gets its full load while it is cold, then twice that, and then four fifths for ten minutes. */
public final class Overload {

    private static final List<String> COLUMNS =
            List.of("Load", "Clients", "Answers served at once", "Delay, p99", "Questions refused", "Answers failed");
    private static final String ANSWERS =
            "select count(*) from workflow_stream.stored_message where role = 'ASSISTANT'";

    private final Lab lab;
    private final Stage stage;
    private final Rig rig;
    private final int capacity;
    private long whole;

    public Overload(Lab lab, Served served) throws Exception {
        this.lab = lab;
        capacity = served.chatCapacity(lab);
        stage = lab.stage();
        rig = new Rig(stage, Setup.of(Route.CHAT, Setup.Server.TOMCAT));
    }

    public void run() throws Exception {
        rig.flood(capacity);
        show("A cold node, its first 20 s", capacity, 20);
        show("Seconds 20 to 30", capacity, 10);
        show("Seconds 30 to 60", capacity, 30);
        show("Seconds 60 to 90", capacity, 30);
        rig.offer(2 * capacity);
        show("Twice its capacity, for 30 s", 2 * capacity, 30);
        int usual = capacity * 4 / 5;
        rig.offer(usual);
        whole += rig.next(Duration.ofSeconds(lab.options.seconds(6))).window().answers();
        for (int minute = 0; minute < 10; minute += 2) {
            show("80%% of its capacity, minutes %d and %d".formatted(minute + 1, minute + 2), usual, 120);
        }
        whole += rig.drain().answers();
        long stored = stage.number(ANSWERS + " and state = 'COMPLETED'");
        Assert.state(
                stored == whole && stage.number(ANSWERS) == whole,
                () -> "The clients got %d whole answers, and %d are stored".formatted(whole, stored));
    }

    private void show(String load, int clients, int seconds) throws InterruptedException {
        Window window =
                rig.next(Duration.ofSeconds(lab.options.seconds(seconds))).window();
        whole += window.answers();
        lab.report.line(
                "overload",
                COLUMNS,
                load,
                "%,d".formatted(clients),
                Unit.round(window.served()),
                Unit.MILLIS.format(window.p99()),
                "%,d of %,d".formatted(window.refused(), window.refused() + window.answers()),
                "%,d".formatted(window.failed()));
    }
}

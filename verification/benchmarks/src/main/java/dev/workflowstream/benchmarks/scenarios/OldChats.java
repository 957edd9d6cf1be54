package dev.workflowstream.benchmarks.scenarios;

import static dev.workflowstream.benchmarks.harness.Shown.MANUAL;

import dev.workflowstream.benchmarks.contenders.App;
import dev.workflowstream.benchmarks.contenders.ChatBrowser;
import dev.workflowstream.benchmarks.contenders.ChatServer;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Child;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import java.util.List;
import org.springframework.util.Assert;

/** How long the first start takes after an upgrade, which moves the released version's chats from streams to rows. */
public record OldChats(Lab lab) {

    private static final int WRITERS = 10;
    private static final int MESSAGES = 4;

    public void move() throws Exception {
        if (!lab.options.peers()) {
            Timing.progress("Left out, since it needs the released version");
            return;
        }
        int each = lab.options.scaled(10_000);
        int chats = WRITERS * each;
        Stage stage = lab.stage();
        try (Stage released = new Stage(stage.url)) {
            int port = ChatServer.start(released, Child.releasedClassPath());
            Timing.together(WRITERS, writer -> {
                ChatBrowser browser = new ChatBrowser(port, "user" + writer);
                for (int i = 0; i < each; i++) {
                    browser.newChat(MESSAGES);
                }
            });
        }
        stage.settle();

        Timing.progress("Moving %,d chats".formatted(chats));
        double millis = Timing.millis(() -> stage.own(App.start(stage.url, List.of())));

        long moved = stage.number("select count(*) from workflow_stream.chat_messages");
        Assert.state(moved == (long) chats * MESSAGES, "Messages are missing");
        String work = "A start that moves %,d old chats of %d messages".formatted(chats, MESSAGES);
        lab.report.figure(MANUAL, work, Unit.lower("s"), millis / 1000);
    }
}

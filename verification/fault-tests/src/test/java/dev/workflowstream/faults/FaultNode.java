package dev.workflowstream.faults;

import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.internal.notifications.HintListener;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.SseClient;
import java.io.IOException;
import java.util.List;
import org.springframework.context.ConfigurableApplicationContext;

/** A {@link FaultApp} in this JVM, with the warnings that its listener has logged. */
record FaultNode(App app, List<String> warnings) {

    ConfigurableApplicationContext context() {
        return app.context();
    }

    Node node() {
        return app.bean(Node.class);
    }

    StreamReader reader() {
        return node().reader();
    }

    StreamWriter writer() {
        return node().writer();
    }

    HintListener listener() {
        return app.bean(HintListener.class);
    }

    FaultNode awaitPush() {
        Waits.until(node()::isPushed);
        return this;
    }

    String url() {
        return app.url("");
    }

    SseClient sse(String stream, String lastEventId) throws IOException, InterruptedException {
        return SseClient.get(url() + "/sse/" + stream, lastEventId);
    }
}

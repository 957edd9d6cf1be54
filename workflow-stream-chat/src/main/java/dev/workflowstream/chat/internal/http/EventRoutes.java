package dev.workflowstream.chat.internal.http;

import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatInfo;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.chat.internal.live.Viewer;
import dev.workflowstream.chat.internal.live.Watchers;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.http.HttpStatus;
import tools.jackson.databind.node.ObjectNode;

/** The route that shows all that happens in a chat, in one response. */
record EventRoutes(Chat chat, Gate gate, Watchers watchers) {

    private static final ContextSnapshotFactory SNAPSHOTS =
            ContextSnapshotFactory.builder().build();

    /**
     * A response lasts between this and twice as long. Only a new request shows whether its user is still signed in.
     */
    private static final Duration LIFE = Duration.ofMinutes(10);

    Plan events(Call call) {
        try {
            return watch(call);
        } catch (Refusal | StreamUnavailableException e) {
            if (e instanceof Refusal refusal && refusal.status() != HttpStatus.SERVICE_UNAVAILABLE) {
                throw refusal;
            }
            // Any status but 200 would stop an EventSource for good.
            Reply reply = Reply.events();
            reply.body().addInterruption("unavailable");
            return reply;
        }
    }

    private Plan watch(Call call) {
        String lastEventId = Plan.lastEventId(
                call.headers()::getFirst, name -> call.query().apply(name).orElse(null));
        PageFiles files = new PageFiles(chat, gate.transcripts().files(call.chatId()), call.contextPath());
        Viewer page = new Page(gate, gate.identify(call), SNAPSHOTS.captureAll(), files);
        Reply head = Reply.events();
        head.body().addHeartbeat(); // Some servers send no head without a byte, and a page may lack nothing.
        Deadline end =
                Deadline.after(LIFE.plusMillis(ThreadLocalRandom.current().nextLong(LIFE.toMillis())));
        return new Plan.Relay(head, watchers.watch(call.chatId(), lastEventId, page, call.lease(), end));
    }

    /** The access rule finds the request's security context and trace, on whichever thread it is asked again. */
    private record Page(Gate gate, Gate.Caller caller, ContextSnapshot context, PageFiles files) implements Viewer {

        @Override
        public void admit(Snapshot snapshot) {
            context.wrap(() -> gate.require(caller, ChatAccess.Action.READ, snapshot))
                    .run();
        }

        @Override
        public ObjectNode toJson(ChatMessage message, boolean queued) {
            return AiSdkMessages.of(message, queued, files);
        }

        @Override
        public ObjectNode toJson(ChatInfo chat) {
            return HistoryRoutes.toJson(chat);
        }
    }
}

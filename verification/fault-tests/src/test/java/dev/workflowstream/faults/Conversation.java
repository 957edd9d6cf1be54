package dev.workflowstream.faults;

import dev.workflowstream.faults.ChatPage.Message;
import dev.workflowstream.faults.ChatPage.Response;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** What the clients of one chat were told. Its owner does one thing at a time. Any thread may add. */
final class Conversation {

    enum Kind {
        ASK,
        EDIT,
        REGENERATE
    }

    /**
     * One request of the owner's, with its repeats.
     *
     * @param answer as the page showed it in the end, or null if the page was never told of an end
     * @param stopped whether the owner asked to stop it
     * @param requests how often it was sent
     * @param nodeExit when the first of the nodes that may have written the answer exited, or {@link Instant#MAX}
     */
    record Turn(
            Kind kind,
            Message question,
            Message answer,
            boolean stopped,
            int requests,
            Instant began,
            Instant ended,
            Supplier<Instant> nodeExit) {}

    /** The owner's last act, which is repeated until it is acknowledged. */
    record Deletion(Instant began, Instant ended) {}

    /** One response about this chat, to its owner or to anybody else. */
    record Sight(String user, String route, Response response, Instant began, Instant ended) {}

    final ChatPage page;
    final List<Turn> turns = new CopyOnWriteArrayList<>();
    final Queue<Sight> sights = new ConcurrentLinkedQueue<>();
    volatile Deletion deletion;

    Conversation(ChatPage page) {
        this.page = page;
    }
}

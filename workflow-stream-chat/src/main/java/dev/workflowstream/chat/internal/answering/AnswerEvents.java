package dev.workflowstream.chat.internal.answering;

import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.EndedAnswer;
import dev.workflowstream.chat.internal.history.Endings;
import dev.workflowstream.events.StreamEndedListener;
import java.util.function.Consumer;

/**
 * Gives the app the events that answers have stored. The bean has this type, so that its listener is found only if the
 * app has one: a node without must leave the events to the nodes that have.
 */
public interface AnswerEvents {

    static AnswerEvents of(Chat chat) {
        return chat.afterAnswer() == null ? new AnswerEvents() {} : new Delivered(chat.afterAnswer());
    }

    /** Those of an app that listens. */
    record Delivered(Consumer<EndedAnswer> listener) implements AnswerEvents {

        @StreamEndedListener(group = Endings.GROUP)
        void ended(StreamEndedEvent stored) {
            listener.accept(Endings.toEvent(stored));
        }
    }
}

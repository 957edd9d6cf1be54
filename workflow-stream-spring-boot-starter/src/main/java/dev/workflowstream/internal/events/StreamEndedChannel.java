package dev.workflowstream.internal.events;

import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.spi.Hints;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.integration.jdbc.channel.PostgresSubscribableChannel;
import org.springframework.integration.jdbc.store.JdbcChannelMessageStore;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHandler;
import org.springframework.messaging.support.GenericMessage;

/**
 * One group's channel of {@link StreamEndedEvent}s. An event is deleted only after a handler has returned. One whose
 * handler throws is put off, so it holds up no other. Any thread may call.
 */
public final class StreamEndedChannel extends PostgresSubscribableChannel {

    private static final Log log = LogFactory.getLog(StreamEndedChannel.class);

    final String group;
    final Inbox inbox;
    private final EventGroups groups;
    private final Map<MessageHandler, MessageHandler> settling = new ConcurrentHashMap<>();

    StreamEndedChannel(String group, Inbox inbox, EventGroups groups) {
        super(new Messages(inbox, groups), Hints.groupId(Hints.EVENTS), groups.subscriber);
        this.group = group;
        this.inbox = inbox;
        this.groups = groups;
        // Events that came just as the last task was ending would be left waiting.
        setDispatcherExecutor(groups.limits.new Share(this::dispatch));
    }

    /** Streams that end after this returns, on any node, have an event. */
    @Override
    public boolean subscribe(MessageHandler handler) {
        MessageHandler settler = settling.computeIfAbsent(handler, added -> message -> handle(added, message));
        groups.record(group);
        boolean subscribed = super.subscribe(settler);
        dispatch();
        return subscribed;
    }

    @Override
    public boolean unsubscribe(MessageHandler handler) {
        MessageHandler subscribed = settling.remove(handler);
        groups.requestExchange();
        return subscribed != null && super.unsubscribe(subscribed);
    }

    /** The database may have events. Those of all groups are fetched together, and then dispatched. */
    @Override
    public void notifyUpdate() {
        inbox.hint();
        groups.requestExchange();
    }

    boolean hasHandlers() {
        return !settling.isEmpty();
    }

    /** Starts handlers on the events that are waiting. */
    void dispatch() {
        if (groups.isRunning() && hasHandlers()) {
            for (int tasks = Math.min(Inbox.HANDLERS, inbox.waiting()); tasks > 0; tasks--) {
                super.notifyUpdate();
            }
        }
    }

    private void handle(MessageHandler handler, Message<?> message) {
        StreamEndedEvent event = (StreamEndedEvent) message.getPayload();
        boolean handled = false;
        try {
            handler.handleMessage(message);
            handled = true;
        } catch (RuntimeException e) {
            log.warn(
                    "A handler" + (group.isEmpty() ? "" : " of group '" + group + "'")
                            + " failed on the end of stream '" + event.name() + "', which will be delivered again",
                    e);
        } finally {
            if (inbox.finish(event.streamId(), handled)) {
                groups.requestExchange();
            }
        }
    }

    @Override
    protected boolean doSend(Message<?> message, long timeout) {
        throw new UnsupportedOperationException("Only the end of a stream sends to this channel");
    }

    /** The inbox, as the channel polls it. */
    private static final class Messages extends JdbcChannelMessageStore {

        private final Inbox inbox;
        private final EventGroups groups;

        Messages(Inbox inbox, EventGroups groups) {
            this.inbox = inbox;
            this.groups = groups;
            setRegion(Hints.REGION);
        }

        @Override
        public @Nullable Message<?> pollMessageFromGroup(Object groupId) {
            StreamEndedEvent event = groups.isRunning() ? inbox.start() : null;
            return event == null ? null : new GenericMessage<>(event);
        }
    }
}

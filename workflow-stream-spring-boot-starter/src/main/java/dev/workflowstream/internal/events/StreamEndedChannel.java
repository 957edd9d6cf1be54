package dev.workflowstream.internal.events;

import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.internal.hints.Hints;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.internal.notifications.HintListener;
import dev.workflowstream.internal.support.Job;
import dev.workflowstream.internal.support.Threads;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadPoolExecutor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.integration.jdbc.channel.PostgresSubscribableChannel;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHandler;

/**
 * The channel of {@link StreamEndedEvent}s. An event is deleted only after a handler has returned. One whose handler
 * throws is put off, so it holds up no other. Any thread may call.
 */
public final class StreamEndedChannel extends PostgresSubscribableChannel implements SmartLifecycle {

    private static final Log log = LogFactory.getLog(StreamEndedChannel.class);
    private static final int DISPATCHERS = 4;

    private final EventStore store;
    private final Map<MessageHandler, MessageHandler> settling = new ConcurrentHashMap<>();

    public StreamEndedChannel(Node node, HintListener listener) {
        this(node, listener, new EventStore(node));
    }

    private StreamEndedChannel(Node node, HintListener listener, EventStore store) {
        super(store, Hints.groupId(Hints.EVENTS), listener.subscriber());
        this.store = store;
        Threads threads = node.context().threads();
        ThreadPoolExecutor dispatchers = threads.pool("events", DISPATCHERS);
        // Each task takes events until there are none, so one that is waiting serves any number of hints.
        setDispatcherExecutor(task -> {
            if (store.isDispatching()
                    && !settling.isEmpty()
                    && dispatchers.getQueue().isEmpty()) {
                dispatchers.execute(task);
            }
        });
        Job renewal = new Job(threads, "event-claims", Duration.ZERO, store::renew);
        threads.every(node.context().settings().getPollInterval(), this::notifyUpdate);
        threads.every(node.context().settings().getLeaseTime().dividedBy(3), () -> {
            if (!settling.isEmpty()) {
                renewal.request();
            }
        });
    }

    /** Streams that end after this returns, on any node, have an event. */
    @Override
    public boolean subscribe(MessageHandler handler) {
        try {
            store.renew();
        } catch (SQLException e) {
            log.warn(
                    "The subscription to stream-ended events is not recorded yet, and will be once the database answers: "
                            + e);
        }
        return super.subscribe(settling.computeIfAbsent(handler, added -> message -> handle(added, message)));
    }

    @Override
    public boolean unsubscribe(MessageHandler handler) {
        MessageHandler subscribed = settling.remove(handler);
        return subscribed != null && super.unsubscribe(subscribed);
    }

    private void handle(MessageHandler handler, Message<?> message) {
        StreamEndedEvent event = (StreamEndedEvent) message.getPayload();
        boolean handled = false;
        try {
            handler.handleMessage(message);
            handled = true;
        } catch (RuntimeException e) {
            log.warn("A handler failed on the end of stream '" + event.name() + "', which will be delivered again", e);
        } finally {
            store.settle(event.streamId(), handled);
        }
    }

    @Override
    protected boolean doSend(Message<?> message, long timeout) {
        throw new UnsupportedOperationException("Only the end of a stream sends to this channel");
    }

    @Override
    public void start() {
        store.setDispatching(true);
        notifyUpdate();
    }

    @Override
    public void stop() {
        store.setDispatching(false);
    }

    @Override
    public boolean isRunning() {
        return store.isDispatching();
    }
}

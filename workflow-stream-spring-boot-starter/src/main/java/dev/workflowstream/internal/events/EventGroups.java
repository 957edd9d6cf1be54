package dev.workflowstream.internal.events;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.internal.notifications.HintListener;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.EndedEvents;
import dev.workflowstream.spi.EndedEvents.Report;
import dev.workflowstream.spi.EndedEvents.Taken;
import dev.workflowstream.spi.Job;
import dev.workflowstream.spi.StreamNode;
import dev.workflowstream.spi.Threads;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.integration.jdbc.channel.PostgresChannelMessageTableSubscriber;

/**
 * The groups that a node serves. One thread moves events between the database and their inboxes, for all of them in one
 * statement, and runs no handler. Any thread may call.
 */
public final class EventGroups implements SmartLifecycle {

    /** The group of the bean {@code streamEndedChannel}. No listener can have this name. */
    public static final String CHANNEL = "";

    private static final Log log = LogFactory.getLog(EventGroups.class);

    /** How long running handlers get at shutdown. The events of those that take longer come again. */
    private static final Duration LAST_HANDLERS = Duration.ofSeconds(1);

    private static final Duration AFTER_FAILURE = Duration.ofMillis(250);

    /** Enough for a database that is there to take a subscription, on a connection that has yet to be opened. */
    private static final Duration START_PATIENCE = Duration.ofSeconds(2);

    final PostgresChannelMessageTableSubscriber subscriber;
    final HandlerLimits limits;
    private final EndedEvents store;
    private final Executor jobs;
    private final Job job;
    private final boolean startNeedsDatabase;
    private final Map<String, StreamEndedChannel> channels = new ConcurrentHashMap<>();
    private volatile Future<?> awaited = CompletableFuture.completedFuture(null);
    private volatile boolean running;
    private volatile boolean renewalIsDue;

    public EventGroups(StreamNode node, HintListener listener) {
        Threads all = node.threads();
        subscriber = listener.subscriber();
        limits = new HandlerLimits(all.eventHandlers());
        store = node.events();
        jobs = all.jobs();
        startNeedsDatabase = node.settings().getSchema().getMode() != StreamSettings.SchemaMode.NONE;
        job = new Job(all, "events", Duration.ZERO, this::exchangeOrRetry);
        all.every(node.settings().getPollInterval(), this::poll);
        all.every(node.settings().getLeaseTime().dividedBy(3), () -> {
            renewalIsDue = true;
            poll();
        });
    }

    public StreamEndedChannel channel(String group) {
        return channels.computeIfAbsent(
                group, name -> new StreamEndedChannel(name, new Inbox(name, System::nanoTime), this));
    }

    /**
     * Has the group's events stored from now on. A start that must do without a database gives up waiting for the first
     * subscription that takes long, and waits for no other until that one is over. They go on in the background.
     */
    void record(String group) {
        if (running || startNeedsDatabase) {
            subscribe(group);
            return;
        }
        CompletableFuture<Void> subscription = CompletableFuture.runAsync(() -> subscribe(group), jobs);
        if (awaited.isDone()) {
            awaited = subscription;
            Deadline.after(START_PATIENCE).await(subscription::isDone);
        }
    }

    private void subscribe(String group) {
        try {
            store.subscribe(List.of(group));
        } catch (SQLException e) {
            log.warn(
                    "The subscription to stream-ended events is not recorded yet, and will be once the database answers: "
                            + e);
            renewalIsDue = true;
            job.request();
        }
    }

    void requestExchange() {
        job.request();
    }

    private void poll() {
        for (StreamEndedChannel channel : channels.values()) {
            if (channel.hasHandlers() || !channel.inbox.isEmpty()) {
                channel.notifyUpdate();
            }
        }
    }

    private void exchangeOrRetry() throws SQLException {
        boolean renewing = renewalIsDue;
        if (renewing) {
            renewalIsDue = false;
        }
        try {
            exchange(renewing);
        } catch (SQLException e) {
            renewalIsDue = true;
            channels.values().forEach(channel -> channel.inbox.hint());
            job.requestAfter(AFTER_FAILURE);
            throw e;
        }
    }

    private void exchange(boolean renewing) throws SQLException {
        List<String> subscribed = new ArrayList<>();
        List<Report> reports = new ArrayList<>();
        Map<Inbox, Integer> reporting = new HashMap<>();
        Map<String, Integer> wanted = new HashMap<>();
        for (StreamEndedChannel channel : channels.values()) {
            boolean served = running && channel.hasHandlers();
            List<Report> own = channel.inbox.reports(served);
            reporting.put(channel.inbox, own.size());
            reports.addAll(own);
            if (renewing) {
                reports.addAll(channel.inbox.held());
                if (channel.hasHandlers()) {
                    subscribed.add(channel.group);
                }
            }
            int room = served ? channel.inbox.ask() : 0;
            if (room > 0) {
                wanted.put(channel.group, room);
            }
        }
        try {
            if (!subscribed.isEmpty()) {
                store.subscribe(subscribed);
            }
        } finally { // A subscription that cannot be renewed must not hold up the events that can be taken.
            exchange(reports, reporting, wanted);
        }
    }

    private void exchange(List<Report> reports, Map<Inbox, Integer> reporting, Map<String, Integer> wanted)
            throws SQLException {
        if (reports.isEmpty() && wanted.isEmpty()) {
            return;
        }
        Map<String, List<StreamEndedEvent>> taken = store.exchange(reports, wanted).stream()
                .collect(groupingBy(Taken::group, mapping(Taken::event, toList())));
        for (String group : wanted.keySet()) {
            channel(group).inbox.add(taken.getOrDefault(group, List.of()));
            channel(group).dispatch();
        }
        reporting.forEach(Inbox::reported);
    }

    @Override
    public void start() {
        running = true;
        poll();
    }

    /** Streams that end from now on keep their events for another node, or for the next start. */
    @Override
    public void stop() {
        running = false;
        poll();
        Deadline.after(LAST_HANDLERS).await(() -> channels.values().stream().allMatch(each -> each.inbox.isEmpty()));
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Stops just after the drain has begun, so that the two share their time. */
    @Override
    public int getPhase() {
        return DEFAULT_PHASE - 1;
    }
}

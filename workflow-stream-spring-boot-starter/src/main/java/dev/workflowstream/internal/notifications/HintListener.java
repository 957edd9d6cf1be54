package dev.workflowstream.internal.notifications;

import dev.workflowstream.internal.connections.DirectConnections;
import dev.workflowstream.spi.Hints;
import dev.workflowstream.spi.StreamNode;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.integration.jdbc.channel.PostgresChannelMessageTableSubscriber;
import org.springframework.util.StringUtils;

/**
 * Passes hints from PostgreSQL to a node. The subscriber never frees a key, so there is one subscription for each
 * bucket and none for any stream. Start-up does not wait for it: until it listens, the node polls faster.
 */
public final class HintListener implements SmartLifecycle {

    /** Stops after the web server, so that requests that are finishing still hear of cancellations. */
    public static final int PHASE = DEFAULT_PHASE - 4096;

    /** How long the connection may be silent before it is tested. */
    private static final Duration PING = Duration.ofSeconds(5);

    private final StreamNode node;
    private final ListenerConnections connections;
    private final PostgresChannelMessageTableSubscriber subscriber;
    private volatile boolean running;

    /** The URL and each of the credentials may be null, and the credentials empty, for the pool's own. */
    public HintListener(
            StreamNode node,
            DirectConnections direct,
            @Nullable String url,
            @Nullable String username,
            @Nullable String password) {
        this.node = node;
        Properties login = new Properties();
        Optional.ofNullable(username)
                .filter(StringUtils::hasLength)
                .ifPresent(value -> login.setProperty("user", value));
        Optional.ofNullable(password)
                .filter(StringUtils::hasLength)
                .ifPresent(value -> login.setProperty("password", value));
        connections = new ListenerConnections(node, defaults -> direct.open(url, defaults, login));
        subscriber = new PostgresChannelMessageTableSubscriber(connections, Hints.channelPrefix(node.schema()));
        subscriber.setNotificationTimeout(PING);
        subscriber.setTaskExecutor(new SubscriberThread(node.threads().jobs(), connections::abort));
        for (int key = 0; key < Hints.KEYS; key++) {
            if (key != Hints.EVENTS) {
                subscriber.subscribe(new Key(node, key));
            }
        }
    }

    public PostgresChannelMessageTableSubscriber subscriber() {
        return subscriber;
    }

    /** How many times the connection was replaced. */
    public long reconnects() {
        return connections.reconnects();
    }

    /** The subscriber's start waits for a connection, and goes on trying if that wait is cut short. */
    @Override
    public void start() {
        running = true;
        boolean interrupted = Thread.interrupted();
        Thread.currentThread().interrupt();
        try {
            subscriber.start();
        } catch (IllegalStateException notYetListening) {
            // As intended.
        } finally {
            if (!interrupted) {
                Thread.interrupted();
            }
        }
    }

    @Override
    public void stop() {
        running = false;
        subscriber.stop();
        node.setPushed(false);
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }

    /** The subscriber calls every subscription once it listens, which covers whatever was missed before. */
    private record Key(StreamNode node, int key) implements PostgresChannelMessageTableSubscriber.Subscription {

        @Override
        public void notifyUpdate() {
            node.setPushed(true);
            node.hint(key);
        }

        @Override
        public String getRegion() {
            return Hints.REGION;
        }

        @Override
        public Object getGroupId() {
            return Hints.groupId(key);
        }
    }
}

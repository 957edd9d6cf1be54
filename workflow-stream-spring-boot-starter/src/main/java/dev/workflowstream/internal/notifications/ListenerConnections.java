package dev.workflowstream.internal.notifications;

import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Postgres;
import dev.workflowstream.spi.StreamNode;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGNotification;
import org.postgresql.jdbc.PgConnection;
import org.springframework.integration.jdbc.channel.PgConnectionSupplier;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.util.backoff.BackOffExecution;
import org.springframework.util.backoff.ExponentialBackOff;

/**
 * Gives the subscriber a connection that is proven to receive notifications, however long that takes. The subscriber
 * would reconnect without a pause, and cannot tell a pooler that drops notifications from a quiet database. Only the
 * subscriber's thread calls it, whenever it has no connection; any thread may {@link #abort}.
 */
final class ListenerConnections implements PgConnectionSupplier {

    private static final Log log = LogFactory.getLog(HintListener.class);
    private static final Duration PROBE = Duration.ofSeconds(2);
    private static final Duration STABLE = Duration.ofSeconds(5);
    private static final long MAX_CONNECT_PAUSE = 5000;
    private static final long MAX_OUTAGE_PAUSE = 1000;

    /** A restart or a failover that takes less is not worth a warning. */
    private static final Duration SHORT_OUTAGE = Duration.ofSeconds(10);

    private final StreamNode node;
    private final Opener opener;
    private final AtomicLong connects = new AtomicLong();
    private BackOffExecution backOff = newBackOff();
    private Deadline stableAt = Deadline.after(Duration.ZERO);
    private boolean warned;
    private volatile @Nullable Connection latest;

    /** Opens an unpooled connection with these driver properties as defaults. */
    @FunctionalInterface
    interface Opener {
        Connection open(Properties defaults) throws SQLException;
    }

    ListenerConnections(StreamNode node, Opener opener) {
        this.node = node;
        this.opener = opener;
    }

    @Override
    public PgConnection get() throws SQLException {
        node.setPushed(false);
        if (stableAt.passed()) {
            backOff = newBackOff();
        } else {
            pause(MAX_CONNECT_PAUSE);
        }
        Deadline quietUntil = Deadline.after(SHORT_OUTAGE);
        while (true) {
            Connection connection = null;
            long maxPause = MAX_CONNECT_PAUSE;
            try {
                connection = opener.open(defaults());
                latest = connection;
                if (Thread.currentThread().isInterrupted()) {
                    abort(); // It was stopped while it connected.
                }
                PgConnection listening = connection.unwrap(PgConnection.class);
                if (receives(listening)) {
                    return established(listening);
                }
                maxPause = Long.MAX_VALUE;
                warnOnce("a test notification did not arrive, as happens behind PgBouncer in transaction mode");
            } catch (SQLException | RuntimeException e) {
                boolean outage = e instanceof SQLException error && Postgres.isTransient(error);
                maxPause = outage ? MAX_OUTAGE_PAUSE : MAX_CONNECT_PAUSE;
                if (!Thread.currentThread().isInterrupted() && (!outage || quietUntil.passed())) {
                    warnOnce(e.toString());
                }
            }
            JdbcUtils.closeConnection(connection);
            pause(maxPause);
        }
    }

    /** Closes the latest connection, whatever it is waiting for. */
    void abort() {
        Optional.ofNullable(latest).ifPresent(Postgres::abort);
    }

    long reconnects() {
        return Math.max(0, connects.get() - 1);
    }

    /** On a channel of its own, so that a pooler's server connection is not left listening to every hint. */
    private boolean receives(PgConnection connection) throws SQLException {
        String channel = "ws_probe_" + UUID.randomUUID().toString().replace("-", "");
        connection.setAutoCommit(true);
        connection.setNetworkTimeout(Runnable::run, (int) STABLE.toMillis());
        try (Statement statement = connection.createStatement()) {
            statement.execute("listen " + channel);
            node.probe(channel, PROBE);
            PGNotification[] received = connection.getNotifications((int) PROBE.toMillis());
            statement.execute("unlisten " + channel);
            return received != null && received.length > 0;
        }
    }

    private PgConnection established(PgConnection connection) {
        if (warned) {
            log.info("Notifications from PostgreSQL arrive again");
        }
        warned = false;
        connects.incrementAndGet();
        stableAt = Deadline.after(STABLE);
        node.reconnected();
        return connection;
    }

    private void warnOnce(String why) {
        if (!warned) {
            log.warn("This node gets no notifications from PostgreSQL, so it polls faster until it does: " + why
                    + ". If that lasts, set workflow.stream.listener.url to a direct connection.");
        }
        warned = true;
    }

    private void pause(long maxMillis) throws SQLException {
        try {
            Thread.sleep(Math.min(maxMillis, backOff.nextBackOff()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException("The listener was stopped", e);
        }
    }

    private static BackOffExecution newBackOff() {
        ExponentialBackOff backOff = new ExponentialBackOff(100, 2);
        backOff.setMaxInterval(300_000);
        backOff.setJitter(20);
        return backOff.start();
    }

    private static Properties defaults() {
        Properties properties = new Properties();
        properties.setProperty("ApplicationName", "workflow-stream-listener");
        properties.setProperty("socketFactory", PromptSocketFactory.class.getName());
        properties.setProperty("connectTimeout", "3");
        // With this the driver connects on a thread of its own, so that the wait for it can be interrupted.
        properties.setProperty("loginTimeout", "30");
        properties.setProperty("socketTimeout", "3");
        return properties;
    }
}

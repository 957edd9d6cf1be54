package dev.workflowstream.internal.node;

import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.internal.hints.HintSender;
import dev.workflowstream.internal.hints.Hints;
import dev.workflowstream.internal.producing.Leases;
import dev.workflowstream.internal.producing.Reaper;
import dev.workflowstream.internal.reading.Reader;
import dev.workflowstream.internal.storage.CallerTransaction;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Database;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.Pools;
import dev.workflowstream.internal.storage.ReadStore;
import dev.workflowstream.internal.storage.SchemaInstaller;
import dev.workflowstream.internal.storage.Sql;
import dev.workflowstream.internal.storage.UpkeepStore;
import dev.workflowstream.internal.storage.WriteStore;
import dev.workflowstream.internal.support.Measurements;
import dev.workflowstream.internal.support.Threads;
import dev.workflowstream.internal.upkeep.Compactor;
import dev.workflowstream.internal.upkeep.Purger;
import dev.workflowstream.internal.writing.Commit;
import dev.workflowstream.internal.writing.Writes;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectMapper;

/** One process's reader, writer and background work on one schema. Any thread may call. */
public final class Node implements AutoCloseable {

    private static final Log log = LogFactory.getLog(Node.class);
    private static final Duration UPKEEP = Duration.ofSeconds(1);
    private static final int FAST_POLLS = 10;

    private final Context context;
    private final Sql sql;
    private final HintSender hints;
    private final Reader reader;
    private final Writes writes;
    private final Leases leases;
    private final Purger purger;
    private final StreamWriter writer;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile boolean pushed;
    private int skippedPolls;

    /**
     * Checks the settings, prepares the schema and starts.
     *
     * @param pools what is behind the data source, or null for its pool alone
     */
    public static Node start(
            StreamSettings settings,
            DataSource dataSource,
            @Nullable Pools pools,
            ObjectMapper mapper,
            Measurements measurements) {
        SettingsCheck.check(settings);
        Pools own = pools == null ? Pools.behind(dataSource) : pools;
        Sql sql = new Sql(settings);
        new SchemaInstaller(sql)
                .prepare(settings.getSchema().getMode(), own.main(), requireNonNullElse(own.reserve(), own.main()));
        Threads threads = new Threads();
        Database database = new Database(own, threads);
        CallerTransaction transaction = new CallerTransaction(
                dataSource, database, settings.getDeadlines().getPage());
        return new Node(new Context(settings, mapper, threads, database, transaction, measurements), sql);
    }

    private Node(Context context, Sql sql) {
        this.context = context;
        this.sql = sql;
        ReadStore reads = new ReadStore(sql);
        UpkeepStore upkeep = new UpkeepStore(sql);
        hints = new HintSender(context.database(), sql, context.threads());
        reader = new Reader(context, reads);
        writes = new Writes(context, new WriteStore(sql, reads), this::announce);
        leases = new Leases(context, upkeep, writes);
        purger = new Purger(context, upkeep);
        writer = new Writer(context, writes, leases, reader);

        context.threads().every(context.settings().getPollInterval().dividedBy(FAST_POLLS), this::poll);
        context.threads().every(Leases.tick(context.settings()), leases::request);
        context.threads().every(Leases.tick(context.settings()), new Reaper(context, upkeep, writes)::request);
        context.threads().every(UPKEEP, purger::request);
        if (context.settings().getCompaction().isEnabled()) {
            context.threads().every(UPKEEP, new Compactor(context, upkeep)::request);
        }
    }

    public Reader reader() {
        return reader;
    }

    public StreamWriter writer() {
        return writer;
    }

    public Context context() {
        return context;
    }

    public Sql sql() {
        return sql;
    }

    public HintSender hints() {
        return hints;
    }

    /** Takes a hint that arrived from the database. */
    public void hint(int key) {
        if (!hints.isEcho(key)) {
            actOn(key);
        }
    }

    /** Whether hints are known to arrive. While they are not, the safety poll runs faster. */
    public boolean isPushed() {
        return pushed;
    }

    public void setPushed(boolean pushed) {
        this.pushed = pushed;
    }

    public int producers() {
        return leases.count();
    }

    public long queuedBytes() {
        return writes.queuedBytes();
    }

    private void poll() {
        if (!pushed || ++skippedPolls >= FAST_POLLS) {
            skippedPolls = 0;
            hints.forgetEchoes();
            reader.poll();
        }
    }

    /** Tells this node directly, and the others by hints. */
    private void announce(Commit commit) {
        Command command = commit.command();
        Outcome outcome = commit.outcome();
        int bucket = Hints.bucket(command.stream);
        if (commit.segments() == null || command.remove) {
            actOn(bucket);
        } else {
            reader.committed(command.stream, outcome, commit.segments());
        }
        hints.send(bucket);
        if (outcome.displaced()) {
            actOn(Hints.PRODUCERS);
            hints.send(Hints.PRODUCERS);
        }
        if (command.end != null) {
            hints.send(Hints.EVENTS);
        }
        if (command.remove) {
            purger.request();
        }
    }

    private void actOn(int key) {
        if (key == Hints.PRODUCERS) {
            leases.hint();
        } else {
            reader.hint(key);
        }
    }

    /** Releases followers, fails this node's producers, flushes the accepted writes and ends every thread. */
    @Override
    public void close() {
        if (!closed.compareAndSet(false, true)) {
            return;
        }
        reader.close();
        leases.close();
        try {
            writes.close();
            hints.flush();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (SQLException e) {
            log.debug("The last hints were not sent; other nodes will poll", e);
        } finally {
            context.database().close();
            context.threads().close();
        }
    }
}

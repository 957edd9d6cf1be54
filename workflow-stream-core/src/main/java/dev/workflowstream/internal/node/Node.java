package dev.workflowstream.internal.node;

import dev.workflowstream.HandOverHandler;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.internal.hints.HintNotifier;
import dev.workflowstream.internal.producing.HandOvers;
import dev.workflowstream.internal.producing.Producers;
import dev.workflowstream.internal.producing.Reaper;
import dev.workflowstream.internal.reading.Reader;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.EventStore;
import dev.workflowstream.internal.storage.LeaseStore;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.ReadStore;
import dev.workflowstream.internal.storage.Routing;
import dev.workflowstream.internal.storage.RunStore;
import dev.workflowstream.internal.storage.Sql;
import dev.workflowstream.internal.storage.UpkeepStore;
import dev.workflowstream.internal.storage.WriteStore;
import dev.workflowstream.internal.support.Names;
import dev.workflowstream.internal.upkeep.Compactor;
import dev.workflowstream.internal.upkeep.Purger;
import dev.workflowstream.internal.writing.Commit;
import dev.workflowstream.internal.writing.WriteRouter;
import dev.workflowstream.spi.EndedEvents;
import dev.workflowstream.spi.Hints;
import dev.workflowstream.spi.Measurements;
import dev.workflowstream.spi.PageSlots;
import dev.workflowstream.spi.Pools;
import dev.workflowstream.spi.StreamNode;
import dev.workflowstream.spi.Tables;
import dev.workflowstream.spi.Threads;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectMapper;

/** Makes the parts of a node, and passes commits and hints from one to another. Any thread may call. */
public final class Node implements StreamNode {

    private static final Log log = LogFactory.getLog(Node.class);
    private static final Duration UPKEEP = Duration.ofSeconds(1);
    private static final int FAST_POLLS = 10;

    private final Context context;
    private final HintNotifier hints;
    private final Reader reader;
    private final WriteRouter writes;
    private final Producers producers;
    private final HandOvers handOvers;
    private final Reaper reaper;
    private final Drain drain;
    private final Purger purger;
    private final Compactor compactor;
    private final StreamWriter writer;
    private final ModuleTables tables;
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
        Threads threads = new Threads();
        try {
            return start(settings, dataSource, pools, mapper, measurements, threads);
        } catch (RuntimeException | Error e) {
            threads.close();
            throw e;
        }
    }

    /** The same on threads that others share. The node closes them when it is closed. */
    public static Node start(
            StreamSettings settings,
            DataSource dataSource,
            @Nullable Pools pools,
            ObjectMapper mapper,
            Measurements measurements,
            Threads threads) {
        SettingsCheck.check(settings);
        Pools own = pools == null ? onlyPoolBehind(dataSource) : pools;
        return new Node(Context.open(settings, dataSource, own, mapper, measurements, threads));
    }

    private static Pools onlyPoolBehind(DataSource dataSource) {
        DataSource pool = Routing.pin(dataSource);
        return () -> pool;
    }

    private Node(Context context) {
        this.context = context;
        Sql sql = context.sql();
        ReadStore reads = new ReadStore(sql);
        UpkeepStore upkeep = new UpkeepStore(context);
        LeaseStore leases = new LeaseStore(context);
        hints = new HintNotifier(context.database(), sql, context.threads());
        reader = new Reader(context, reads, new RunStore(sql));
        WriteStore store = new WriteStore(sql, context.settings().getRetention());
        writes = new WriteRouter(context, store, this::announce);
        producers = new Producers(context, leases, writes);
        handOvers = new HandOvers(producers, reader);
        reaper = new Reaper(context, leases, writes, handOvers);
        drain = new Drain(context, producers, handOvers, reader);
        purger = new Purger(context, upkeep);
        compactor = new Compactor(context, upkeep);
        writer = new Writer(context, writes, producers, purger, reader);
        tables = new ModuleTables(context, store, producers, hints);
        context.threads().every(context.settings().getPollInterval().dividedBy(FAST_POLLS), this::poll);
        context.threads().every(UPKEEP, purger::request);
        if (context.settings().getCompaction().isEnabled()) {
            context.threads().every(UPKEEP, compactor::request);
        }
    }

    @Override
    public Reader reader() {
        return reader;
    }

    @Override
    public StreamWriter writer() {
        return writer;
    }

    public Context context() {
        return context;
    }

    public Sql sql() {
        return context.sql();
    }

    @Override
    public StreamSettings settings() {
        return context.settings();
    }

    @Override
    public String schema() {
        return context.sql().schema();
    }

    @Override
    public Threads threads() {
        return context.threads();
    }

    @Override
    public PageSlots pageSlots() {
        return reader.pageSlots();
    }

    @Override
    public EndedEvents events() {
        return new EventStore(context);
    }

    @Override
    public Tables tables() {
        return tables;
    }

    @Override
    public Status status() {
        return new NodeStatus(reader, writes, producers, compactor);
    }

    @Override
    public void hint(int key) {
        if (!hints.isEcho(key)) {
            actOn(key);
        }
    }

    @Override
    public boolean isPushed() {
        return pushed;
    }

    @Override
    public void setPushed(boolean pushed) {
        this.pushed = pushed;
    }

    @Override
    public void reconnected() {
        hints.forgetEchoes();
    }

    @Override
    public void probe(String channel, Duration limit) throws SQLException {
        context.database().call(limit, connection -> Sql.execute(connection, "select pg_notify(?, '')", channel));
    }

    public Producers producers() {
        return producers;
    }

    @Override
    public void serve(List<HandOverHandler> handlers) {
        drain.cancel();
        handOvers.setHandlers(handlers);
    }

    @Override
    public void beginDrain() {
        drain.begin();
    }

    @Override
    public void finishDrain() {
        drain.finish();
    }

    public long queuedBytes() {
        return writes.queuedBytes();
    }

    private void poll() {
        if (!pushed || ++skippedPolls >= FAST_POLLS) {
            skippedPolls = 0;
            hints.forgetEchoes();
            reader.poll();
            tables.poll();
        }
    }

    /** Tells this node directly, and the others by hints. */
    private void announce(Commit commit) {
        Command command = commit.command();
        Outcome outcome = commit.outcome();
        int bucket = Hints.bucket(command.stream());
        if (commit.segments() == null || command instanceof Command.Delete) {
            actOn(bucket);
        } else {
            reader.committed(command, outcome, commit.segments());
        }
        hints.send(bucket);
        if (commit.mayAddToRun()) {
            String run = Names.runOf(command.stream());
            reader.created(run);
            tables.hint(Hints.runKey(run));
            hints.send(Hints.runKey(run));
        }
        boolean ended = outcome.info() != null && outcome.info().state() != StreamState.OPEN;
        if (command instanceof Command.Delete && ended) {
            producers.deleted(outcome.displaced());
        } else if (outcome.displaced() != Command.NO_PRODUCER) {
            actOn(Hints.PRODUCERS);
            hints.send(Hints.PRODUCERS);
        }
        if (ended && !(command instanceof Command.Delete)) {
            hints.send(Hints.EVENTS);
        }
        if (command instanceof Command.Delete || command instanceof Command.Trim) {
            purger.request();
        }
    }

    private void actOn(int key) {
        if (key == Hints.PRODUCERS) {
            producers.hint();
            reaper.hint();
        } else {
            reader.hint(key);
            if (key >= Hints.BUCKETS) {
                tables.hint(key);
            }
        }
    }

    @Override
    public void close() {
        if (!closed.compareAndSet(false, true)) {
            return;
        }
        producers.close();
        drain.finish();
        reader.close();
        try {
            writes.close();
            hints.flush();
        } catch (SQLException e) {
            log.debug("The last hints were not sent; other nodes will poll", e);
        } finally {
            context.database().close();
            context.threads().close();
        }
    }
}

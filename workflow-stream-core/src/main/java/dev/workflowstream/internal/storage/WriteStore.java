package dev.workflowstream.internal.storage;

import dev.workflowstream.StreamConflictException.Conflict;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.storage.Outcome.Verdict;
import java.sql.Array;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The statements that write streams. Each takes entries of one shard, at most one for a stream. */
public final class WriteStore {

    /**
     * One stream's part of a statement.
     *
     * @param kinds a mask of the kinds of stream that may take the segments
     */
    public record Entry(Command command, int kinds, List<Segment> segments) {

        /** Whether {@link WriteStore#append} can try it. */
        public boolean isSimple() {
            return segments.size() == 1
                    && command instanceof Command.Append append
                    && append.extras().equals(Command.Extras.NONE);
        }
    }

    private static final int COMPARED_BYTES = 1024 * 1024;

    private final Shards shards;
    private final Subscriptions subscriptions;
    private final ReadStore reads;
    private final String append;
    private final String run;
    private final String twoPhase;
    private final @Nullable Duration retention;

    /** Streams that it ends are stamped with the retention, if there is one. */
    public WriteStore(Sql sql, @Nullable Duration retention) {
        this.shards = sql.shards();
        this.subscriptions = sql.subscriptions();
        this.reads = new ReadStore(sql);
        this.retention = retention;
        append = sql.of("select {schema}.append_segments(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
        twoPhase = sql.of("delete from {schema}.stream_two_phase");
        run = sql.of("select * from {schema}.run_commands(?, ?::text::jsonb, ?, ?, ?::interval)");
    }

    /** The quick way for simple entries. One that needs a decision has no outcome here and is left for {@link #run}. */
    public @Nullable Outcome[] append(Connection connection, List<Entry> entries) throws SQLException {
        int n = entries.size();
        String[] names = new String[n];
        int[] kinds = new int[n];
        @Nullable String[] types = new String[n];
        long[] producerIds = new long[n];
        long[] indexes = new long[n];
        int[] counts = new int[n];
        int[] sizes = new int[n];
        List<Segment> segments = new ArrayList<>(n);
        for (int i = 0; i < n; i++) {
            Command.Append command = (Command.Append) entries.get(i).command();
            Segment segment = entries.get(i).segments().get(0);
            names[i] = command.stream();
            kinds[i] = entries.get(i).kinds();
            types[i] = command.requiredType();
            producerIds[i] = command.producerId();
            indexes[i] = command.at();
            counts[i] = segment.count();
            sizes[i] = segment.size();
            segments.add(segment);
        }
        Payload payload = new Payload();
        Object[] parameters = {
            shards.of(connection, names[0]),
            names,
            kinds,
            types,
            producerIds,
            indexes,
            counts,
            sizes,
            payload.add(segments),
            payload
        };
        return Sql.<@Nullable Outcome[]>write(connection, append, parameters, rows -> {
            @Nullable Outcome[] outcomes = new Outcome[n];
            Array stored = rows.next() ? rows.getArray(1) : null;
            for (Object entry : stored == null ? new Object[0] : (Object[]) stored.getArray()) {
                Long[] each = (Long[]) entry;
                int i = each[0].intValue() - 1;
                outcomes[i] = Outcome.appended(each[1], each[4], each[2] + counts[i]);
            }
            return outcomes;
        });
    }

    /** Any entries. One whose stream stays locked for {@code waitMillis} is {@code BUSY}. */
    public Outcome[] run(Connection connection, List<Entry> entries, int waitMillis) throws SQLException {
        Payload payload = new Payload();
        ArrayNode commands = Sql.JSON.createArrayNode();
        for (Entry entry : entries) {
            ObjectNode command = entry.command().toJson().put("kinds", entry.kinds());
            ArrayNode segments = command.putArray("segments");
            for (Segment segment : entry.segments()) {
                int start = payload.add(List.of(segment))[0];
                segments.addArray()
                        .add(segment.count())
                        .add(segment.size())
                        .add(start)
                        .add(segment.length());
            }
            commands.add(command);
        }
        Shard shard = shards.of(connection, entries.get(0).command().stream());
        if (subscriptions.anyLeft() && connection.getAutoCommit()) {
            subscriptions.recordLeft(connection, shard);
        }
        @Nullable Object[] parameters = {shard, commands.toString(), payload, waitMillis, retention};
        Outcome[] outcomes = Sql.write(connection, run, parameters, Sql.each((row, n) -> toOutcome(row)))
                .toArray(Outcome[]::new);
        try {
            for (int i = 0; i < outcomes.length; i++) {
                outcomes[i] = recognise(connection, entries.get(i), outcomes[i]);
            }
            return outcomes;
        } catch (SQLException e) {
            throw new SQLException("A repeated write could not be compared with what is stored: " + e, "08007", e);
        }
    }

    /** What {@link #run} leaves out in a caller's transaction, since that would hold a row which all commits need. */
    public void recordGroups(Database database, String stream, Duration limit) throws SQLException {
        if (subscriptions.anyLeft()) {
            database.call(limit, connection -> subscriptions.recordLeft(connection, shards.of(connection, stream)));
        }
    }

    /**
     * Readies a caller's transaction for writes. Citus would commit a lone worker before the coordinator, and keep the
     * chunks if the coordinator's own commit then failed.
     */
    public void enlist(Connection connection) throws SQLException {
        if (shards.areDistributed(connection)) {
            Sql.execute(connection, twoPhase);
        }
    }

    private static Outcome toOutcome(ResultSet row) throws SQLException {
        String verdict = row.getString("verdict");
        boolean refused = !ObjectUtils.containsConstant(Verdict.values(), verdict, true);
        String head = row.getString("head");
        StreamInfo info = head == null ? null : Head.parse(head).info();
        return new Outcome(
                refused ? Verdict.CONFLICT : Verdict.valueOf(verdict),
                refused ? Conflict.valueOf(verdict) : null,
                info == null ? 0 : info.id(),
                info == null ? 0 : info.era(),
                info == null ? 0 : info.nextIndex(),
                info,
                row.getObject("number") == null ? -1 : row.getLong("number"),
                row.getLong("displaced"));
    }

    /** Turns a conflict over an index into a repeat, if the stream has these very chunks there. */
    private Outcome recognise(Connection connection, Entry entry, Outcome outcome) throws SQLException {
        if (outcome.conflict() != Conflict.INDEX
                || !(entry.command() instanceof Command.Append command)
                || entry.segments().isEmpty()) {
            return outcome;
        }
        long index = command.at();
        long end = index + Segment.count(entry.segments());
        boolean completed = outcome.result().state() == StreamState.COMPLETED && outcome.nextIndex() == end;
        if (end > outcome.nextIndex() || (command.extras().completes() && !completed)) {
            return outcome;
        }
        if (command.producerId() != Command.NO_PRODUCER
                && end == outcome.nextIndex()
                && index < outcome.requireInfo().firstIndex()) {
            return outcome.endingAt(end, Verdict.REPEATED); // Trimmed, but only this producer can have written them.
        }
        Page page = null;
        for (Segment segment : entry.segments()) {
            for (Segment.Decoded sent = segment.decode(command.stream(), index); sent.holds(index); index++) {
                if (page == null || !page.holds(index)) {
                    var rest = ReadStore.Range.forwards(command.stream(), index, (int) (end - index), COMPARED_BYTES);
                    page = reads.page(connection, rest).orElse(null);
                }
                if (page == null
                        || page.head().info().id() != outcome.streamId()
                        || !page.holds(index)
                        || !page.chunk(index, Sql.JSON).equals(sent.chunk(index, Sql.JSON))) {
                    return outcome;
                }
            }
        }
        return outcome.endingAt(end, Verdict.REPEATED);
    }
}

package dev.workflowstream.internal.storage;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;

/** The statements that write streams. Each takes at most one entry for a stream. */
public final class WriteStore {

    /**
     * One stream's part of a statement.
     *
     * @param kinds a mask of the kinds of stream that may take the segments
     */
    public record Entry(Command command, int kinds, List<Segment> segments) {

        /** Whether {@link WriteStore#append} can try it. */
        public boolean isSimple() {
            return command.plain && segments.size() == 1;
        }
    }

    private static final int COMPARED_BYTES = 1024 * 1024;

    private final ReadStore reads;
    private final String append;
    private final String write;

    public WriteStore(Sql sql, ReadStore reads) {
        this.reads = reads;
        append = sql.of("select entry, stream_id, first_index, era from {schema}.append(?, ?, ?, ?, ?, ?, ?, ?)");
        write = sql.of("""
                select outcome, head, displaced, coalesce(sender_epoch, -1), coalesce(sender_number, -1)
                from {schema}.write(?::text::json, ?, ?, {keep})""");
    }

    /** The quick way for simple entries. One that needs a decision has no outcome here and is left for {@link #write}. */
    public @Nullable Outcome[] append(Connection connection, List<Entry> entries) throws SQLException {
        int n = entries.size();
        String[] names = new String[n];
        int[] kinds = new int[n];
        @Nullable String[] types = new String[n];
        long[] producers = new long[n];
        int[] counts = new int[n];
        int[] sizes = new int[n];
        List<Segment> segments = new ArrayList<>(n);
        for (int i = 0; i < n; i++) {
            Entry entry = entries.get(i);
            Segment segment = entry.segments().get(0);
            names[i] = entry.command().stream;
            kinds[i] = entry.kinds();
            types[i] = entry.command().requiredType;
            producers[i] = entry.command().producer;
            counts[i] = segment.count();
            sizes[i] = segment.size();
            segments.add(segment);
        }
        Payload payload = new Payload();
        Object[] parameters = {names, kinds, types, producers, counts, sizes, payload.add(segments), payload};
        return Sql.<@Nullable Outcome[]>query(connection, append, parameters, rows -> {
            @Nullable Outcome[] outcomes = new Outcome[n];
            while (rows.next()) {
                int i = rows.getInt(1) - 1;
                outcomes[i] = new Outcome(
                        Outcome.Verdict.DONE,
                        rows.getLong(2),
                        rows.getLong(4),
                        rows.getLong(3) + counts[i],
                        null,
                        false,
                        -1,
                        -1);
            }
            return outcomes;
        });
    }

    /** Any entries. One whose stream stays locked for {@code waitMillis} is {@code BUSY}. */
    public List<Outcome> write(Connection connection, List<Entry> entries, int waitMillis) throws SQLException {
        Payload payload = new Payload();
        ArrayNode writes = Sql.JSON.createArrayNode();
        for (Entry entry : entries) {
            writes.add(entry.command()
                    .toJson()
                    .put("kinds", entry.kinds())
                    .putPOJO(
                            "counts",
                            entry.segments().stream().mapToInt(Segment::count).toArray())
                    .putPOJO(
                            "sizes",
                            entry.segments().stream().mapToInt(Segment::size).toArray())
                    .putPOJO("starts", payload.add(entry.segments())));
        }
        return Sql.query(
                connection,
                write,
                (row, n) -> toOutcome(row),
                Sql.JSON.writeValueAsString(writes),
                payload,
                waitMillis);
    }

    private static Outcome toOutcome(ResultSet row) throws SQLException {
        String description = row.getString(2);
        Head head = description == null ? null : Head.parse(description);
        return new Outcome(
                Outcome.Verdict.valueOf(row.getString(1)),
                head == null ? 0 : head.info().id(),
                head == null ? 0 : head.era(),
                head == null ? 0 : head.info().nextIndex(),
                head,
                row.getBoolean(3),
                row.getLong(4),
                row.getLong(5));
    }

    /** Turns {@code BEHIND} into {@code REPEATED} if the stream has these very chunks at that index. */
    public Outcome recognise(Connection connection, Command command, List<byte[]> chunks, Outcome outcome)
            throws SQLException {
        if (outcome.verdict() != Outcome.Verdict.BEHIND) {
            return outcome;
        }
        long start = requireNonNull(command.atIndex);
        Page page = null;
        for (int i = 0; i < chunks.size(); i++) {
            if (page == null || !page.holds(start + i)) {
                int rest = chunks.size() - i;
                page = reads.page(connection, ReadStore.Range.forwards(command.stream, start + i, rest, COMPARED_BYTES))
                        .orElse(null);
            }
            if (page == null
                    || page.head().info().id() != outcome.streamId()
                    || !page.holds(start + i)
                    || !page.chunk(start + i, Sql.JSON).buffer().equals(ByteBuffer.wrap(chunks.get(i)))) {
                return outcome;
            }
        }
        boolean endAgrees =
                command.end == null || (command.end == outcome.state() && outcome.nextIndex() == start + chunks.size());
        return endAgrees && !chunks.isEmpty() ? outcome.as(Outcome.Verdict.REPEATED) : outcome;
    }
}

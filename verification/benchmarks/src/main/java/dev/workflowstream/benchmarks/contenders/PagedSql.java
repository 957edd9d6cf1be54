package dev.workflowstream.benchmarks.contenders;

import dev.workflowstream.benchmarks.harness.Shape;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.springframework.jdbc.core.JdbcTemplate;

/** The table of world-postgres, read with plain JDBC: an offset, then keyset pages. */
public final class PagedSql implements Source {

    public static final String NAME = "paged SQL";
    public static final String TABLE = "workflow.workflow_stream_chunks";

    private static final int PAGE = 64;
    private static final String ROWS = " from " + TABLE + " where stream_id = ? and not eof";
    private static final String FIRST = "select id, data" + ROWS + " order by id offset ? limit " + PAGE;
    private static final String NEXT = "select id, data" + ROWS + " and id > ? order by id limit " + PAGE;

    private final JdbcTemplate jdbc;

    PagedSql(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    @Override
    public void read(String stream, Shape shape, int start, Predicate<byte[]> sink) {
        read(stream, start, sink);
    }

    void read(String stream, int start, Predicate<byte[]> sink) {
        List<Map.Entry<String, byte[]>> page = page(FIRST, stream, start);
        while (page.stream().allMatch(row -> sink.test(row.getValue())) && page.size() == PAGE) {
            page = page(NEXT, stream, page.get(PAGE - 1).getKey());
        }
    }

    private List<Map.Entry<String, byte[]>> page(String sql, String stream, Object position) {
        return jdbc.query(sql, (row, n) -> Map.entry(row.getString(1), row.getBytes(2)), stream, position);
    }

    /** Stores an ended stream as world-postgres would, but in bulk. */
    public void load(String stream, Shape shape) {
        String insert = "insert into " + TABLE + " (id, stream_id, run_id, data, eof)"
                + " select 'chnk_' || lpad((? + n)::text, 26, '0'), ?, ?, data, length(data) = 0"
                + " from unnest(?::bytea[]) with ordinality as chunk (data, n)";
        int step = 1 + (4 << 20) / shape.size();
        for (int i = 0; i < shape.count(); i += step) {
            byte[][] chunks = shape.chunks(i, Math.min(shape.count(), i + step)).toArray(byte[][]::new);
            jdbc.update(insert, i, stream, Writing.runOf(stream), chunks);
        }
        jdbc.update(insert, shape.count(), stream, Writing.runOf(stream), new byte[1][0]);
    }
}

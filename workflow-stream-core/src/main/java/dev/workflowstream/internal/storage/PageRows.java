package dev.workflowstream.internal.storage;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Makes a page from the rows of {@code read_page}, and ends it before a segment that does not follow on. */
final class PageRows {

    private PageRows() {}

    /** The rows stand on the first, which is the head. */
    static Page toPage(ReadStore.Range range, ResultSet rows) throws SQLException {
        long start = rows.getLong(1);
        Head head = Head.parse(rows.getString(3));
        List<Segment> segments = new ArrayList<>();
        long low = start;
        long high = start;
        for (byte[] data; rows.next() && (data = rows.getBytes(2)) != null; ) {
            long farthest = rows.getLong(1);
            if (segments.isEmpty()) {
                Segment anchor = Segment.parse(range.stream(), farthest, data);
                if (farthest + anchor.count() <= start) {
                    break;
                }
                segments.add(anchor);
                low = farthest;
                high = farthest + anchor.count();
                continue;
            }
            long edge = range.backwards() ? low : high;
            List<Segment> row = toSegments(range, edge, data);
            long chunks = Segment.count(row);
            if (farthest
                    != (range.backwards()
                            ? edge - chunks
                            : edge + chunks - row.get(row.size() - 1).count())) {
                break; // A segment is missing. The page that starts at it says so.
            }
            low -= range.backwards() ? chunks : 0;
            high += range.backwards() ? 0 : chunks;
            segments.addAll(row);
        }
        if (segments.isEmpty()
                && range.maxSegments() > 0
                && !range.guess()
                && start >= head.info().firstIndex()
                && start < head.info().nextIndex()) {
            throw Segment.damaged(range.stream(), start, "it is missing");
        }
        if (range.backwards()) {
            Collections.reverse(segments);
        }
        return new Page(head, start, low, segments);
    }

    /** The segments in a row that lies next to {@code edge}, nearest first. */
    private static List<Segment> toSegments(ReadStore.Range range, long edge, byte[] data) {
        List<Segment> segments = new ArrayList<>();
        long index = range.backwards() ? edge - 1 : edge;
        int from = 0;
        do {
            Segment segment = Segment.parse(range.stream(), index, Segment.cut(data, from));
            segments.add(segment);
            from += segment.length();
            index += range.backwards() ? -segment.count() : segment.count();
        } while (from < data.length);
        return segments;
    }
}

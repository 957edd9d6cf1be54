package dev.workflowstream.benchmarks.contenders;

import dev.workflowstream.benchmarks.harness.Check;
import dev.workflowstream.benchmarks.harness.Child;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Timing;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** The npm package, in a Node process that times itself, so that no hop between processes is counted. */
public final class WorldPostgres implements AutoCloseable {

    public static final String NAME = "world-postgres";

    private final Child node;
    private final PagedSql table;

    WorldPostgres(String url, PagedSql table) throws Exception {
        this.table = table;
        String address = url.substring("jdbc:".length());
        node = new Child(NAME, List.of("node", "peers/world-postgres.js", address, App.POOL_SIZE + ""));
        node.next();
    }

    /** Like {@link Store#write}. */
    public double write(Shape shape, Writing writing) throws Exception {
        String run = Writing.newRun();
        List<String> streams = Writing.names(run, writing.writers());
        double millis = send(
                "write",
                shape,
                Map.of("run", run, "streams", streams, "writers", writing.writers(), "batch", writing.batch()));
        Writing.verify(table, streams, shape);
        return Timing.rate(shape.count(), millis);
    }

    /** The median milliseconds from the call of a write until a reader has the chunk. */
    public double live(Shape shape, double perSecond, boolean across) throws Exception {
        String run = Writing.newRun();
        return send(
                "live",
                shape,
                Map.of("run", run, "stream", run + "/0", "gapMillis", 1000 / perSecond, "across", across));
    }

    public double replay(String stream, Shape shape) throws Exception {
        return Timing.rate(shape.count(), read(stream, 0, -1, Check.all(shape)));
    }

    public double firstChunk(String stream, Shape shape, int start) throws Exception {
        return read(stream, start, 1, Check.part(shape, start, 1));
    }

    private double read(String stream, int start, int limit, Check check) throws Exception {
        JsonNode answer = node.ask(Map.of("operation", "read", "stream", stream, "start", start, "limit", limit));
        check.verify(answer.path("count").asInt(), answer.path("crc").asLong());
        return answer.path("millis").asDouble();
    }

    private double send(String operation, Shape shape, Map<String, Object> details) throws Exception {
        Map<String, Object> request = new HashMap<>(details);
        request.putAll(Map.of("operation", operation, "file", shape.file().toString(), "size", shape.size()));
        return node.ask(request).path("millis").asDouble();
    }

    @Override
    public void close() {
        node.close();
    }
}

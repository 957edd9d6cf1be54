package dev.workflowstream.benchmarks.chat;

import dev.workflowstream.benchmarks.contenders.Redis;
import dev.workflowstream.benchmarks.contenders.Server;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Child;
import dev.workflowstream.benchmarks.harness.Cpu;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** One side's processes under the chat load, and the meters on them. They end with the stage. */
public final class Rig {

    /** The default of {@code compaction.delay}. */
    public static final Duration COMPACTION_DELAY = Duration.ofSeconds(10);

    /**
     * A window, and what each token that was delivered in it cost.
     *
     * @param storeMicros CPU of PostgreSQL, or of Redis
     * @param logBytes of the WAL, or of the append-only file
     * @param appMicros CPU of the nodes, with the sources and followers
     */
    public record Reading(Window window, double storeMicros, double logBytes, double appMicros) {}

    private final Stage stage;
    private final Child node;
    private final DoubleSupplier storeCpu;
    private final LongSupplier log;
    private final List<Child> apps = new ArrayList<>();

    /** @param properties for a workflow-stream node that makes the answers */
    public Rig(Stage stage, Side side, String... properties) throws Exception {
        this.stage = stage;
        int port = 0;
        if (side == Side.REDIS) {
            Redis redis = stage.redis();
            port = redis.port;
            storeCpu = () -> Cpu.micros(redis.server.pid());
            log = redis::logBytes;
        } else {
            long postmaster = Cpu.postmasterOf(stage.number("select pg_backend_pid()"));
            storeCpu = () -> Cpu.micros(postmaster);
            log = () -> stage.number("select pg_current_wal_lsn() - '0/0'");
        }
        if (side == Side.SSE) {
            Server server = new Server(stage, Child.DEFAULT_HEAP, Server.MVC);
            port = server.port;
            apps.add(server.process);
        }
        String classPath = side == Side.RELEASED ? Child.releasedClassPath() : Child.CLASS_PATH;
        String[] args = Stream.concat(Stream.of(side.name(), stage.url, port + ""), Stream.of(properties))
                .toArray(String[]::new);
        node = stage.own(Child.java(classPath, ChatNode.class, Child.DEFAULT_HEAP, args));
        apps.add(node);
        node.next();
    }

    /** Changes the number of answers at once, over the 6 s that one lasts. */
    public Window offer(int answers) throws Exception {
        return offer(answers, 1);
    }

    /** The same, with answers that have {@code speed} times as many tokens in the same time. */
    public Window offer(int answers, int speed) throws Exception {
        return window(Map.of("operation", "offer", "answers", answers, "perTick", speed));
    }

    /** Ends the window that began with the last call of this method or of {@link #offer}. */
    public Window window() throws Exception {
        return window(Map.of("operation", "window"));
    }

    private Window window(Map<String, ?> request) throws Exception {
        return JsonMapper.shared().treeToValue(node.ask(request), Window.class);
    }

    public Reading measure(Duration length) throws Exception {
        window();
        double store = storeCpu.getAsDouble();
        double app = appCpu();
        long bytes = log.getAsLong();
        Thread.sleep(length.toMillis());
        Window window = window();
        double tokens = window.delivered() == 0 ? Double.NaN : (double) window.delivered();
        return new Reading(
                window,
                (storeCpu.getAsDouble() - store) / tokens,
                (log.getAsLong() - bytes) / tokens,
                (appCpu() - app) / tokens);
    }

    private double appCpu() {
        return apps.stream().mapToDouble(app -> Cpu.micros(app.pid())).sum();
    }

    /** Streams that compaction should have begun by now. */
    public long backlog() {
        return stage.number("select count(*) from %s where compact_at <= now() - interval '%d s'"
                .formatted(Stage.STREAMS, COMPACTION_DELAY.toSeconds()));
    }

    /** Answers that have been begun. */
    public long opened() throws Exception {
        return (long) value("opened");
    }

    /** Milliseconds, or NaN. The first call turns the node's meters on. */
    public double pacing() throws Exception {
        return value("pacing");
    }

    /** Bytes that survive a full collection, which pauses the node. */
    public double liveHeap() throws Exception {
        return value("heap");
    }

    private double value(String operation) throws Exception {
        return Double.parseDouble(
                node.ask(Map.of("operation", operation)).path("value").asString());
    }
}

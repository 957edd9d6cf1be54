package dev.workflowstream.benchmarks.chat;

import dev.dbos.transact.DBOS;
import dev.workflowstream.benchmarks.harness.Child;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The JVM in which answers are made, carried and followed, so that there is one clock. {@link Rig} drives it. */
public final class ChatNode {

    /** As many as Tomcat has for requests. */
    private final Executor requests = Executors.newFixedThreadPool(200);

    private final Tally tally = new Tally();
    private final AtomicLong opened = new AtomicLong();
    private final Carrier carrier;
    private @Nullable Crowd crowd;

    private ChatNode(Side side, String url, int port, String... properties) throws Exception {
        carrier = switch (side) {
            case OURS, SSE, RELEASED -> new PipeCarrier(url, port, properties);
            case DBOS -> new DbosCarrier(url);
            case WORLD -> new WorldCarrier(url, tally);
            case REDIS -> new RedisCarrier(port, tally);
        };
    }

    /**
     * Takes a side, a JDBC URL, the port of its other server or 0, and properties. Answers requests until its input
     * closes.
     */
    public static void main(String[] args) throws Exception {
        ChatNode node = new ChatNode(
                Side.valueOf(args[0]), args[1], Integer.parseInt(args[2]), Arrays.copyOfRange(args, 3, args.length));
        Answer.loadText();
        Child.serve(node::handle);
    }

    private Object handle(JsonNode request) {
        return switch (request.path("operation").asString()) {
            case "offer" ->
                offer(request.path("answers").asInt(), request.path("perTick").asInt());
            case "window" -> tally.window();
            case "opened" -> Map.of("value", opened.get());
            case "pacing" -> Map.of("value", carrier.pacing());
            case "heap" -> Map.of("value", liveHeap());
            default -> throw new IllegalArgumentException(request.toString());
        };
    }

    /** The old crowd's answers end while the new one's begin, so the load changes smoothly. */
    private Window offer(int answers, int perTick) {
        if (crowd != null) {
            crowd.leave();
        }
        if (answers > 0) {
            crowd = new Crowd(answers, firstDue -> {
                Answer answer = new Answer(opened.getAndIncrement(), firstDue, perTick, tally);
                tally.opened(answer);
                requests.execute(() -> answer.attempt(() -> carrier.open(answer)));
                return answer;
            });
            new Thread(crowd, "crowd").start();
        }
        return tally.window();
    }

    private static long liveHeap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}

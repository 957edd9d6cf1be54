package dev.workflowstream.benchmarks.contenders;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.benchmarks.harness.Child;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Workspace;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.springframework.util.FileSystemUtils;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.params.XAddParams;

/**
 * Redis Streams with a flush before every reply. Each concurrent caller gets a connection of its own, so that Redis can
 * put all waiting writers into one flush.
 */
public final class Redis implements Store, AutoCloseable {

    public static final String NAME = "Redis";

    private static final byte[] FIELD = {'d'};
    private static final byte[] LAST = {'+'};

    public final Child server;
    private final Path directory = Workspace.directory("redis");
    public final int port;
    private final Deque<Jedis> idle = new ConcurrentLinkedDeque<>();

    Redis() throws Exception {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        List<String> command = new ArrayList<>(List.of("redis-server", "--dir", directory.toString(), "--save", ""));
        String flags = "--bind 127.0.0.1 --appendonly yes --appendfsync always --auto-aof-rewrite-percentage 0 --port ";
        command.addAll(List.of((flags + port).split(" ")));
        server = new Child("redis", command);
        server.awaitLine("Ready to accept connections");
    }

    public static Jedis connect(int port) {
        return new Jedis(
                "127.0.0.1",
                port,
                DefaultJedisClientConfig.builder()
                        .serverDefaultProtocol()
                        .timeoutMillis(60_000)
                        .build());
    }

    /** The one value of an entry in a reply. */
    public static byte[] valueOf(Object entry) {
        return (byte[]) ((List<?>) ((List<?>) entry).get(1)).get(1);
    }

    private void connected(Consumer<Jedis> work) {
        Jedis jedis = idle.poll();
        if (jedis == null) {
            jedis = connect(port);
        }
        work.accept(jedis);
        idle.push(jedis);
    }

    @Override
    public void create(String stream) {}

    @Override
    public void append(String stream, List<byte[]> chunks) {
        connected(jedis -> append(jedis, stream.getBytes(UTF_8), chunks));
    }

    /** Ids count from 0-1, so that an index is an id. */
    private static void append(Jedis jedis, byte[] key, List<byte[]> chunks) {
        XAddParams nextId = XAddParams.xAddParams().id("0-*");
        if (chunks.size() == 1) {
            jedis.xadd(key, nextId, Map.of(FIELD, chunks.get(0)));
            return;
        }
        try (Pipeline pipeline = jedis.pipelined()) {
            chunks.forEach(chunk -> pipeline.xadd(key, nextId, Map.of(FIELD, chunk)));
        }
    }

    @Override
    public void read(String stream, Shape shape, int start, Predicate<byte[]> sink) {
        connected(jedis -> read(jedis, stream.getBytes(UTF_8), shape, start, sink));
    }

    /** Takes one entry first, as a reader in a hurry would, and then pages. */
    private static void read(Jedis jedis, byte[] key, Shape shape, int start, Predicate<byte[]> sink) {
        long next = start;
        int fullPage = Math.min(1000, 1 + (1 << 20) / shape.size());
        for (int page = 1; ; page = fullPage) {
            List<Object> entries = jedis.xrange(key, ("0-" + (next + 1)).getBytes(UTF_8), LAST, page);
            for (Object entry : entries) {
                if (!sink.test(valueOf(entry))) {
                    return;
                }
            }
            if (entries.size() < page) {
                return;
            }
            next += page;
        }
    }

    @Override
    public void close() throws IOException {
        idle.forEach(Jedis::close);
        server.close();
        FileSystemUtils.deleteRecursively(directory);
    }
}

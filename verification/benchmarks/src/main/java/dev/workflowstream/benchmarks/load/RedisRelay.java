package dev.workflowstream.benchmarks.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.workflowstream.benchmarks.contenders.Redis;
import dev.workflowstream.benchmarks.harness.Timing;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.util.function.ThrowingConsumer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;

/**
 * Redis Streams, with far more sharing than a connection for each answer would give. One thread sends the waiting
 * tokens of all answers as a pipeline, so that they share flushes. Another follows all streams with one {@code XREAD}.
 * An empty entry is an end.
 */
final class RedisRelay {

    private record Entry(String stream, String token) {}

    private final BlockingQueue<Entry> unsent = new LinkedBlockingQueue<>();
    private final Map<String, Follower> followers = new ConcurrentHashMap<>();

    private static final class Follower {

        final FluxSink<String> sink;
        final byte[] key;
        byte[] lastId = "0-0".getBytes(UTF_8);

        Follower(String stream, FluxSink<String> sink) {
            this.sink = sink;
            key = stream.getBytes(UTF_8);
        }
    }

    RedisRelay(int port) {
        for (ThrowingConsumer<Jedis> round : List.<ThrowingConsumer<Jedis>>of(this::write, this::read)) {
            Timing.THREADS.execute(() -> {
                try (Jedis jedis = Redis.connect(port)) {
                    while (true) {
                        round.accept(jedis);
                    }
                }
            });
        }
    }

    /** The tokens as they are read back. */
    Flux<String> through(String stream, Flux<String> tokens) {
        return Flux.create(sink -> {
            followers.put(stream, new Follower(stream, sink));
            tokens.subscribe(
                    token -> unsent.add(new Entry(stream, token)),
                    sink::error,
                    () -> unsent.add(new Entry(stream, "")));
        });
    }

    /** The pause lets more tokens share a flush. */
    private void write(Jedis jedis) throws InterruptedException {
        List<Entry> entries = new ArrayList<>(List.of(unsent.take()));
        Thread.sleep(followers.size() / 200);
        unsent.drainTo(entries);
        try (Pipeline pipeline = jedis.pipelined()) {
            for (Entry entry : entries) {
                pipeline.sendCommand(Protocol.Command.XADD, entry.stream, "*", "d", entry.token);
            }
        }
    }

    /** Each call names every stream, so a pause between calls leaves Redis more time for the writes. */
    private void read(Jedis jedis) throws InterruptedException {
        Thread.sleep(followers.isEmpty() ? 20 : 1 + followers.size() / 40);
        List<Follower> all = List.copyOf(followers.values());
        if (all.isEmpty()) {
            return;
        }
        byte[][] arguments = Stream.of(
                        Stream.of("STREAMS".getBytes(UTF_8)),
                        all.stream().map(follower -> follower.key),
                        all.stream().map(follower -> follower.lastId))
                .flatMap(Function.identity())
                .toArray(byte[][]::new);
        if (jedis.sendCommand(Protocol.Command.XREAD, arguments) instanceof List<?> streams) {
            streams.forEach(stream -> deliver((List<?>) stream));
        }
    }

    private void deliver(List<?> keyAndEntries) {
        String stream = new String((byte[]) keyAndEntries.get(0), UTF_8);
        Follower follower = requireNonNull(followers.get(stream));
        for (Object entry : (List<?>) keyAndEntries.get(1)) {
            follower.lastId = (byte[]) ((List<?>) entry).get(0);
            byte[] token = Redis.valueOf(entry);
            if (token.length > 0) {
                follower.sink.next(new String(token, UTF_8));
            } else {
                followers.remove(stream);
                follower.sink.complete();
            }
        }
    }
}

package dev.workflowstream.benchmarks.chat;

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
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;

/**
 * Redis Streams, with far more sharing than a connection for each answer would give. One thread sends the waiting
 * tokens of all answers as a pipeline, so that they share flushes. Another follows all streams with one {@code XREAD}.
 * An empty entry is an end.
 */
final class RedisCarrier implements Carrier {

    private record Entry(Answer answer, String token) {}

    private static final byte[] START = "0-0".getBytes(UTF_8);

    private final BlockingQueue<Entry> unsent = new LinkedBlockingQueue<>();
    private final Map<String, Follower> followers = new ConcurrentHashMap<>();

    private static final class Follower {
        final Answer answer;
        final byte[] key;
        byte[] lastId = START;

        Follower(Answer answer) {
            this.answer = answer;
            key = answer.stream.getBytes(UTF_8);
        }
    }

    RedisCarrier(int port, Tally tally) {
        for (ThrowingConsumer<Jedis> round : List.<ThrowingConsumer<Jedis>>of(this::write, this::read)) {
            Timing.THREADS.execute(() -> {
                try (Jedis jedis = Redis.connect(port)) {
                    while (true) {
                        round.accept(jedis);
                    }
                } catch (RuntimeException e) {
                    tally.failed(e);
                }
            });
        }
    }

    @Override
    public void open(Answer answer) {
        followers.put(answer.stream, new Follower(answer));
        Flux.from(answer)
                .subscribe(
                        token -> unsent.add(new Entry(answer, token)),
                        answer::fail,
                        () -> unsent.add(new Entry(answer, "")));
    }

    private void write(Jedis jedis) throws InterruptedException {
        List<Entry> entries = new ArrayList<>(List.of(unsent.take()));
        unsent.drainTo(entries);
        try (Pipeline pipeline = jedis.pipelined()) {
            for (Entry entry : entries) {
                pipeline.sendCommand(Protocol.Command.XADD, entry.answer.stream, "*", "d", entry.token);
            }
        }
    }

    /** Each call names every stream, so a pause between calls leaves Redis more time for the writes. */
    private void read(Jedis jedis) throws InterruptedException {
        List<Follower> all = List.copyOf(followers.values());
        Thread.sleep(1 + all.size() / 40);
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
                follower.answer.receive(token);
            } else {
                followers.remove(stream);
                follower.answer.end();
            }
        }
    }
}

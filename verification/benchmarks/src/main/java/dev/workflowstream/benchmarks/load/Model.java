package dev.workflowstream.benchmarks.load;

import dev.workflowstream.benchmarks.harness.Timing;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;

/**
 * Gives each token by itself when it is due, at far less cost than a timer for each. Like a model's HTTP client it has a
 * thread for each core, and keeps what its subscriber has not asked for yet. Any thread may call.
 */
final class Model {

    private static final int SLOTS = 10;
    private static final long TICK = Script.NANOS_PER_TOKEN / SLOTS;

    /** For each thread, the answers whose tokens are due at each of its ticks. */
    private final List<List<Queue<Answer>>> wheels = Stream.generate(
                    () -> Stream.<Queue<Answer>>generate(ConcurrentLinkedQueue::new)
                            .limit(SLOTS)
                            .toList())
            .limit(Runtime.getRuntime().availableProcessors())
            .toList();

    Model() {
        wheels.forEach(wheel -> Timing.THREADS.execute(() -> turn(wheel)));
    }

    Flux<String> tokens(String script) {
        return Flux.create(sink -> {
            Answer answer = new Answer(Script.parse(script), sink);
            if (!answer.giveDue(System.nanoTime())) {
                wheels.get(answer.script.first() % wheels.size())
                        .get(Math.floorMod(answer.script.start() / TICK + 1, SLOTS))
                        .add(answer);
            }
        });
    }

    private static void turn(List<Queue<Answer>> wheel) {
        for (long tick = System.nanoTime() / TICK; ; tick++) {
            while (System.nanoTime() < tick * TICK) {
                LockSupport.parkNanos(tick * TICK - System.nanoTime());
            }
            long now = System.nanoTime();
            wheel.get(Math.floorMod(tick, SLOTS)).removeIf(answer -> answer.giveDue(now));
        }
    }

    private static final class Answer {

        final Script script;
        private final FluxSink<String> sink;
        private int given;

        Answer(Script script, FluxSink<String> sink) {
            this.script = script;
            this.sink = sink;
        }

        /** Returns whether the answer is over. */
        boolean giveDue(long now) {
            for (; given < script.tokens() && script.due(given) <= now; given++) {
                sink.next(script.text(given, given + 1));
            }
            if (given == script.tokens()) {
                sink.complete();
            }
            return given == script.tokens() || sink.isCancelled();
        }
    }
}

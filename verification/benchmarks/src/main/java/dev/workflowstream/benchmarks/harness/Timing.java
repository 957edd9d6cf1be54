package dev.workflowstream.benchmarks.harness;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.function.ThrowingConsumer;

/** Clocks, threads and waits. No wait is endless. */
public final class Timing {

    public static final Duration PATIENCE = Duration.ofMinutes(3);

    public static final ExecutorService THREADS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "benchmark");
        thread.setDaemon(true);
        return thread;
    });

    private static final long STARTED = System.nanoTime();

    @FunctionalInterface
    public interface Work {
        void run() throws Exception;
    }

    private Timing() {}

    public static double millis(Work work) {
        long began = System.nanoTime();
        unchecked(work);
        return (System.nanoTime() - began) / 1e6;
    }

    /** Runs numbered tasks on a thread each, and returns the milliseconds until the last has finished. */
    public static double together(int threads, ThrowingConsumer<Integer> task) {
        return millis(() -> await(CompletableFuture.allOf(IntStream.range(0, threads)
                .mapToObj(number -> start(() -> task.accept(number)))
                .toArray(CompletableFuture[]::new))));
    }

    public static CompletableFuture<Void> start(Work work) {
        return CompletableFuture.runAsync(() -> unchecked(work), THREADS);
    }

    public static <T extends @Nullable Object> T await(Future<T> future) throws Exception {
        return future.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    public static void until(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.call()) {
            Assert.state(System.nanoTime() < deadline, "Gave up waiting for " + what);
            Thread.sleep(50);
        }
    }

    /**
     * Gives each side a turn in each round, so that a slow moment of the machine hits them all. A side repeats its sample
     * until its turn is over. The order is shuffled, since a side is faster after one like it. The first half of the rounds
     * is the warm-up. Returns each side's median of the rest.
     */
    public static List<Double> inTurns(int rounds, Duration turn, List<Callable<Double>> sides) throws Exception {
        List<List<Double>> samples =
                sides.stream().<List<Double>>map(side -> new ArrayList<>()).toList();
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, sides.size()).boxed().toList());
        Random random = new Random(1);
        for (int round = 0; round < rounds; round++) {
            if (round == rounds / 2) {
                samples.forEach(List::clear);
            }
            Collections.shuffle(order, random);
            for (int i : order) {
                long end = System.nanoTime() + turn.toNanos();
                do {
                    samples.get(i).add(sides.get(i).call());
                } while (System.nanoTime() < end);
            }
        }
        return samples.stream().map(Timing::median).toList();
    }

    public static double rate(long count, double millis) {
        return count * 1000 / millis;
    }

    public static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    public static void progress(String message) {
        long seconds = Duration.ofNanos(System.nanoTime() - STARTED).toSeconds();
        System.err.printf("%2d:%02d %s%n", seconds / 60, seconds % 60, message);
    }

    private static void unchecked(Work work) {
        ThrowingConsumer.of(Work::run).accept(work);
    }
}

package dev.workflowstream.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The app processes of a {@link Chaos} behind their load balancer, and when each of them left. Any thread may call. */
final class Fleet implements AutoCloseable {

    static final Duration LEASE = Duration.ofSeconds(6);
    static final Duration DRAIN = Duration.ofSeconds(4);

    /** That of the {@link ScriptedTools}. */
    final Path journal =
            Files.createTempFile(Path.of("target"), "tools", ".jsonl").toAbsolutePath();

    private final List<String> properties;
    private final AtomicInteger numbers = new AtomicInteger();
    private final List<Program> started = new CopyOnWriteArrayList<>();
    private final List<Program> serving = new CopyOnWriteArrayList<>();
    private final Map<Program, Instant> dutyEnds = new ConcurrentHashMap<>();
    private final Map<Program, Instant> exits = new ConcurrentHashMap<>();

    /** Small pages and caches, so that readers keep moving between pages and the live tail. */
    Fleet(int database, String schema) throws IOException {
        properties = List.of(
                "spring.datasource.url=" + Server.url(database),
                "workflow.stream.schema.name=" + schema,
                "workflow.stream.schema.mode=none",
                "workflow.stream.lease-time=" + LEASE,
                "workflow.stream.shutdown.drain=" + DRAIN,
                "workflow.stream.compaction.delay=0",
                ScriptedChat.ENABLED,
                "faults.journal=" + journal,
                "workflow.stream.page-size=500",
                "workflow.stream.memory.tails=64KB");
    }

    /** Two nodes in three hand their chats' answers over. The others count as the oldest, so a deploy soon meets one. */
    boolean startNode() throws IOException {
        boolean handsOver = numbers.getAndIncrement() % 3 > 0;
        Program node = Program.app(Stream.concat(properties.stream(), Stream.of("faults.hand-over=" + handsOver))
                .toList());
        started.add(node);
        synchronized (serving) {
            serving.add(handsOver ? serving.size() : 0, node);
        }
        return true;
    }

    /** The oldest first. */
    List<Program> serving() {
        return List.copyOf(serving);
    }

    Program any() {
        List<Program> nodes = serving();
        return nodes.get(ThreadLocalRandom.current().nextInt(nodes.size()));
    }

    Instant kill(Program node) {
        leave(node, Duration.ZERO);
        node.kill();
        exits.put(node, Instant.now());
        return exits.get(node);
    }

    void terminate(Program node) {
        leave(node, DRAIN);
        node.terminate();
    }

    void awaitTermination(Program node) {
        node.awaitTermination();
        exits.put(node, Instant.now());
    }

    private void leave(Program node, Duration duty) {
        assertThat(node.process().isAlive())
                .as("a node that no fault has hit is alive")
                .isTrue();
        synchronized (serving) {
            serving.remove(node);
        }
        dutyEnds.put(node, Instant.now().plus(duty));
    }

    boolean isLeaving(Program node) {
        return dutyEnds.containsKey(node);
    }

    /** Whether it has been killed, or its drain has run out. */
    boolean isOffDuty(Program node) {
        return isLeaving(node) && !Instant.now().isBefore(dutyEnds.get(node));
    }

    boolean hasExited(Program node) {
        return exits.containsKey(node);
    }

    /** {@link Instant#MAX} if it has not. */
    Instant exitOf(Program node) {
        return exits.getOrDefault(node, Instant.MAX);
    }

    Instant exitOf(long process) {
        return started.stream()
                .filter(node -> node.process().pid() == process)
                .findAny()
                .map(this::exitOf)
                .orElseThrow();
    }

    boolean anyExited(Predicate<Program> among, Instant from, Instant to) {
        return exits.entrySet().stream()
                .anyMatch(exit -> among.test(exit.getKey())
                        && exit.getValue().isAfter(from)
                        && exit.getValue().isBefore(to));
    }

    @Override
    public void close() {
        started.forEach(Program::kill);
    }
}

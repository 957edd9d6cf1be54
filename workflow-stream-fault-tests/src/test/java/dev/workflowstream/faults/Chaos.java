package dev.workflowstream.faults;

import static java.time.ZoneOffset.UTC;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.workflowstream.testing.FaultProxy;
import dev.workflowstream.testing.FaultProxy.Cut;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Three app processes under load, and the faults that hit them. The seed fixes the order of the faults and the shape of
 * each stream; how they interleave is up to the machine. One thread injects faults, while earlier ones still take effect.
 */
final class Chaos implements AutoCloseable {

    static final Duration LEASE = Duration.ofSeconds(6);
    static final String SCHEMA = "chaos";

    private static final int NODES = 3;
    private static final int SHARED_STREAMS = 3;
    private static final int ENDLESS = 100_000;

    enum Fault {
        KILL_NODE,
        CRASH_POSTGRES,
        TERMINATE_BACKENDS,
        CUT_WRITE,
        CUT_COMMIT
    }

    /** Shuffled again and again, so that even a short run has every kind. */
    private static final List<Fault> DECK = List.of(
            Fault.KILL_NODE,
            Fault.CRASH_POSTGRES,
            Fault.TERMINATE_BACKENDS,
            Fault.TERMINATE_BACKENDS,
            Fault.CUT_WRITE,
            Fault.CUT_WRITE,
            Fault.CUT_WRITE,
            Fault.CUT_COMMIT);

    record Kill(History history, Instant time) {}

    record Outage(Instant from, Instant to) {}

    final Server server = Server.started();
    final Clients clients = new Clients(() -> anyNode().url());
    final Queue<History> histories = new ConcurrentLinkedQueue<>();
    final Map<Fault, Integer> faults = new EnumMap<>(Fault.class);
    final List<Kill> kills = new ArrayList<>();
    final List<Outage> outages = new ArrayList<>();

    private final FaultProxy proxy = new FaultProxy(server.port());
    private final List<Program> nodes = new CopyOnWriteArrayList<>();
    private final List<Future<?>> tasks = new CopyOnWriteArrayList<>();
    private final AtomicInteger names = new AtomicInteger();
    private final Random random;
    private Future<?> restart = CompletableFuture.completedFuture(null);
    private volatile boolean calm;

    Chaos(long seed) throws IOException {
        random = new Random(seed);
    }

    /** Goes on until both numbers are reached, with a fair share of kills. Then every stream and reader finishes. */
    void run(int leastFaults, long leastChunks) throws Exception {
        new Audit(server.port(), SCHEMA).close();
        for (Future<?> started : clients.threads.invokeAll(Collections.nCopies(NODES, this::startNode))) {
            started.get();
        }
        for (int i = 0; i < SHARED_STREAMS; i++) {
            SplittableRandom own = new SplittableRandom(random.nextLong());
            repeat(() -> {
                History history = newHistory("shared");
                histories.add(history);
                new Workload(clients, history).run(own.split());
                return null;
            });
        }
        repeat(() -> finish(produce(anyNode(), "pipe", 150)));
        repeat(() -> finish(produce(anyNode(), "produce", 100)));

        List<Fault> deck = new ArrayList<>();
        while (faultCount() < leastFaults
                || acknowledged() < leastChunks
                || faults.getOrDefault(Fault.KILL_NODE, 0) < leastFaults / 16) {
            if (deck.isEmpty()) {
                System.out.printf("%tT %d faults, %d chunks%n", LocalTime.now(UTC), faultCount(), acknowledged());
                deck.addAll(DECK);
                Collections.shuffle(deck, random);
            }
            awaitProgress();
            Thread.sleep(random.nextInt(600));
            Fault fault = deck.remove(0);
            if (inject(fault)) {
                faults.merge(fault, 1, Integer::sum);
            }
        }
        calm = true;
        restart.get();
        for (Future<?> task : tasks) {
            task.get(3 * Waits.PATIENCE.toSeconds(), SECONDS);
        }
    }

    int faultCount() {
        return faults.values().stream().mapToInt(Integer::intValue).sum();
    }

    private long acknowledged() {
        return histories.stream()
                .mapToLong(history -> history.knownChunks.get())
                .sum();
    }

    /** A fault that hits a system at a standstill tests little, and a system that stays there has failed. */
    private void awaitProgress() throws Exception {
        for (Future<?> task : tasks) {
            if (task.isDone()) {
                task.get();
            }
        }
        long before = acknowledged();
        Waits.until(() -> acknowledged() > before + 500);
    }

    /** Returns whether it hit anything. */
    private boolean inject(Fault fault) throws Exception {
        return switch (fault) {
            case KILL_NODE -> killNode();
            case CRASH_POSTGRES -> crashPostgres();
            case TERMINATE_BACKENDS -> server.sql().queryForObject("""
                        select count(pg_terminate_backend(pid)) > 0 from pg_stat_activity
                        where backend_type = 'client backend' and pid <> pg_backend_pid() and pid % ? = 0""", Boolean.class, random.nextInt(1, 4));
            case CUT_WRITE ->
                cut(
                        List.of(Cut.BEFORE_REQUEST, Cut.AFTER_REQUEST, Cut.BEFORE_ITS_ANSWER)
                                .get(random.nextInt(3)),
                        Chunks.MARKER);
            case CUT_COMMIT -> cut(Cut.BEFORE_ANSWER, "COMMIT");
        };
    }

    private boolean cut(Cut cut, String marker) {
        return proxy.cut(cut, marker).completeOnTimeout(false, 2, SECONDS).join();
    }

    private boolean crashPostgres() throws Exception {
        Instant from = Instant.now();
        server.crash();
        server.start();
        awaitProgress();
        outages.add(new Outage(from, Instant.now()));
        return true;
    }

    /** The victim is first given a pipe and a blocking producer that never finish. One node is down at a time. */
    private boolean killNode() throws Exception {
        int choice = random.nextInt(NODES);
        if (!restart.isDone()) {
            return false;
        }
        restart.get();
        Program victim = nodes.get(choice);
        List<Produced> doomed = List.of(produce(victim, "pipe", ENDLESS), produce(victim, "produce", ENDLESS));
        Waits.until(() -> doomed.stream().allMatch(each -> each.readers().get(0).delivered() > 0 || isOver(each)));
        nodes.remove(victim);
        victim.kill();
        Instant time = Instant.now();
        for (Produced each : doomed) {
            kills.add(new Kill(each.history(), time));
            tasks.add(clients.threads.submit(() -> finish(each)));
        }
        restart = clients.threads.submit(this::startNode);
        return true;
    }

    private record Produced(History history, List<Clients.Reader> readers, Future<?> request) {}

    private Produced produce(Program node, String route, int count) {
        History history = newHistory(route);
        Future<?> request = clients.threads.submit(() -> {
            clients.produce(node.url(), route, history, count);
            return null;
        });
        return new Produced(
                history,
                Clients.FORMS.stream()
                        .map(form -> clients.follow(history, form, 0))
                        .toList(),
                request);
    }

    private boolean isOver(Produced produced) {
        return produced.request().isDone() && !exists(produced.history(), "and state = 'OPEN'");
    }

    /** A producer that a fault hit before it had created its stream leaves nothing to read. */
    private Void finish(Produced produced) throws Exception {
        produced.request().get();
        if (produced.history().knownChunks.get() == 0 && !exists(produced.history(), "")) {
            produced.readers().forEach(Clients.Reader::abandon);
            return null;
        }
        histories.add(produced.history());
        for (Clients.Reader reader : produced.readers()) {
            reader.finish();
        }
        return null;
    }

    private boolean exists(History history, String condition) {
        String query = "select count(*) > 0 from " + SCHEMA + ".stream where name = ? " + condition;
        return Waits.patiently()
                .ignoreExceptions()
                .until(() -> server.sql().queryForObject(query, Boolean.class, history.stream), answer -> true);
    }

    private void repeat(Callable<?> work) {
        tasks.add(clients.threads.submit(() -> {
            while (!calm) {
                work.call();
            }
            return null;
        }));
    }

    private History newHistory(String kind) {
        return new History(kind + "-" + names.incrementAndGet());
    }

    private Program anyNode() {
        List<Program> alive = List.copyOf(nodes);
        return alive.get(ThreadLocalRandom.current().nextInt(alive.size()));
    }

    /** Small pages and caches, so that readers keep moving between pages and the live tail. */
    private boolean startNode() throws IOException {
        return nodes.add(Program.app(List.of(
                "spring.datasource.url=" + Server.url(proxy.port()),
                "workflow.stream.schema.name=" + SCHEMA,
                "workflow.stream.schema.mode=none",
                "workflow.stream.lease-time=" + LEASE,
                "workflow.stream.compaction.delay=0",
                "workflow.stream.page-size=500",
                "workflow.stream.memory.tails=64KB")));
    }

    @Override
    public void close() throws IOException {
        clients.close();
        nodes.forEach(Program::kill);
        proxy.close();
        server.close();
    }
}

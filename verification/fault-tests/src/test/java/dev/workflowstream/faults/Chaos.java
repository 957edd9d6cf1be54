package dev.workflowstream.faults;

import static java.time.ZoneOffset.UTC;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.faults.AnswerRoutes.Kind;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.FaultProxy;
import dev.workflowstream.testing.FaultProxy.Cut;
import dev.workflowstream.testing.TestPostgres;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;

/**
 * Three app processes under load, and the faults that hit them. The seed fixes the order of the faults and the shape of
 * each stream; how they interleave is up to the machine. One thread injects faults, while earlier ones still take
 * effect.
 */
final class Chaos implements AutoCloseable {

    static final String SCHEMA = "chaos";

    private static final int NODES = 3;
    private static final int SHARED_STREAMS = 3;
    private static final int CHAT_USERS = 5;
    private static final int TOOL_USERS = 3;
    private static final int ENDLESS = 100_000;
    private static final int PAUSE_MILLIS = 10;

    enum Fault {
        KILL_NODE,
        DEPLOY,
        CRASH_POSTGRES,
        RESTART_POSTGRES,
        FAILOVER,
        SYNCHRONOUS_FAILOVER,
        MOVE_SHARD,
        TERMINATE_BACKENDS,
        CUT_WRITE,
        CUT_COMMIT
    }

    /** A Citus cluster has no replicas here, and a single server no shards. */
    static final Set<Fault> KINDS = Set.copyOf(EnumSet.complementOf(
            TestPostgres.isCitus()
                    ? EnumSet.of(Fault.FAILOVER, Fault.SYNCHRONOUS_FAILOVER)
                    : EnumSet.of(Fault.MOVE_SHARD)));

    /** Shuffled again and again, so that even a short run has every kind. */
    private static final List<Fault> DECK = Stream.concat(
                    KINDS.stream().sorted(), Stream.of(Fault.TERMINATE_BACKENDS, Fault.CUT_WRITE, Fault.CUT_WRITE))
            .toList();

    record Kill(History history, Instant time) {}

    record Outage(Instant from, Instant to, boolean lossy) {}

    private record Produced(History history, Program node, List<Clients.Reader> readers, Future<?> request) {}

    private record Head(long nextIndex, boolean ended, long era) {
        static final Head NONE = new Head(0, false, 0);
    }

    /** What a failover may have taken from an answer, which its node had to repair if it lived. */
    private record Damage(Produced answer, History.Failover failover) {}

    volatile Database server = TestPostgres.isCitus() ? new Citus(SCHEMA) : Server.started();
    final Queue<History> histories = new ConcurrentLinkedQueue<>();
    final Map<Fault, Integer> faults = new EnumMap<>(Fault.class);
    final List<Kill> kills = new ArrayList<>();
    final List<Outage> outages = new ArrayList<>();
    final Queue<RunWorkload.Followed> runs = new ConcurrentLinkedQueue<>();

    /** The answers of which a promoted replica lacked chunks. */
    final List<History> damagedAnswers = new ArrayList<>();

    private final FaultProxy proxy = new FaultProxy(server.port());
    private final Fleet fleet = new Fleet(proxy.port(), SCHEMA);
    final Clients clients = new Clients(() -> fleet.any().url());
    final ChatWorkload chats = new ChatWorkload(fleet);
    final ToolWorkload tools = new ToolWorkload(fleet, clients.threads, chats.failovers);
    private final Map<History, Workload> workloads = new ConcurrentHashMap<>();
    private final Queue<Produced> answers = new ConcurrentLinkedQueue<>();
    private final List<Damage> damage = new ArrayList<>();
    private final List<Future<?>> tasks = new CopyOnWriteArrayList<>();
    private final AtomicInteger names = new AtomicInteger();
    private final Random random;
    private final SplittableRandom errands;
    private Future<?> afterKill = CompletableFuture.completedFuture(null);
    private Future<?> afterDeploy = CompletableFuture.completedFuture(null);
    private volatile boolean calm;

    Chaos(long seed) throws IOException {
        random = new Random(seed);
        errands = new SplittableRandom(seed);
    }

    /**
     * Goes on until both numbers are reached, with a fair share of each fault. Then every stream and reader finishes.
     */
    void run(int leastFaults, long leastChunks) throws Exception {
        installSchema();
        for (Future<?> started : clients.threads.invokeAll(Collections.nCopies(NODES, fleet::startNode))) {
            started.get();
        }
        for (int i = 0; i < SHARED_STREAMS; i++) {
            SplittableRandom own = new SplittableRandom(random.nextLong());
            repeat(() -> {
                History history = new History("shared-" + names.incrementAndGet());
                Workload workload = new Workload(clients, history);
                histories.add(history);
                workloads.put(history, workload);
                workload.run(own.split());
                return null;
            });
        }
        repeat(() -> finish(produce(fleet.any(), Kind.PIPE, 150)));
        repeat(() -> finish(produce(fleet.any(), Kind.RELAY, 150)));
        repeat(() -> finish(produce(fleet.any(), Kind.BLOCKING, 100)));
        repeat(() ->
                runs.add(new RunWorkload(clients, () -> fleet.any().url(), "run-" + names.incrementAndGet()).run()));
        for (int i = 0; i < CHAT_USERS; i++) {
            String user = ChatWorkload.user(i);
            SplittableRandom own = new SplittableRandom(random.nextLong());
            repeat(() -> chats.converse(user, own.split()));
        }
        for (int i = 0; i < TOOL_USERS; i++) {
            SplittableRandom own = errands.split();
            repeat(() -> tools.converse(own.split()));
        }
        SplittableRandom prying = new SplittableRandom(random.nextLong());
        repeat(() -> chats.pry(ChatWorkload.user(prying.nextInt(CHAT_USERS)), prying));

        List<Fault> deck = new ArrayList<>();
        while (faultCount() < leastFaults
                || acknowledged() < leastChunks
                || KINDS.stream().anyMatch(kind -> faults.getOrDefault(kind, 0) < Math.max(1, leastFaults / 16))) {
            if (deck.isEmpty()) {
                deck.addAll(DECK);
                Collections.shuffle(deck, random);
            }
            awaitProgress();
            Thread.sleep(random.nextInt(600));
            Fault fault = deck.remove(0);
            System.out.printf(
                    "%tT.%<tL %s after %d faults and %d chunks%n",
                    LocalTime.now(UTC), fault, faultCount(), acknowledged());
            if (inject(fault)) {
                faults.merge(fault, 1, Integer::sum);
            }
        }
        calm = true;
        for (Future<?> task : tasks) {
            task.get(3 * Waits.PATIENCE.toSeconds(), SECONDS);
        }
        // An end that the last failover lost is still to be made again.
        Waits.patiently()
                .alias("every stream has ended, except in the runs, which nobody mends once they are followed")
                .until(() -> heads(server).entrySet().stream()
                        .allMatch(
                                head -> head.getValue().ended() || head.getKey().contains("/")));
        damage.stream()
                .filter(this::hadNobodyToRepairIt)
                .forEach(each -> each.answer().history().add(each.failover()));
        assertThat(fleet.serving())
                .hasSize(NODES)
                .allMatch(node -> node.process().isAlive());
    }

    /** With the chat's tables, as an app does when it starts. The fleet's nodes leave the schema alone. */
    private void installSchema() {
        List<String> properties =
                List.of("spring.datasource.url=" + Server.url(server.port()), "workflow.stream.schema.name=" + SCHEMA);
        App.start(WebApplicationType.NONE, FaultApp.class, properties.toArray()).close();
        server.sql().execute(ScriptedTools.TABLE);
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
            case DEPLOY -> deploy();
            case CRASH_POSTGRES -> restartPostgres(true);
            case RESTART_POSTGRES -> restartPostgres(false);
            case FAILOVER -> failOver(false);
            case SYNCHRONOUS_FAILOVER -> failOver(true);
            case MOVE_SHARD -> moveShard();
            case TERMINATE_BACKENDS ->
                Server.sql(server.nextVictim()).queryForObject("""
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

    private boolean restartPostgres(boolean crash) throws Exception {
        Instant from = Instant.now();
        server.restart(crash);
        return recovered(from, false);
    }

    /** Writes to the shard wait meanwhile, so it counts as an outage. */
    private boolean moveShard() throws Exception {
        Instant from = Instant.now();
        ((Citus) server)
                .moveBusiestShard(random.nextBoolean() ? Citus.Transfer.BLOCK_WRITES : Citus.Transfer.FORCE_LOGICAL);
        return recovered(from, false);
    }

    private boolean recovered(Instant from, boolean lossy) throws Exception {
        awaitProgress();
        return outages.add(new Outage(from, Instant.now(), lossy));
    }

    /**
     * Copies the server, lets the copy stream from it and then fall behind, crashes the server and promotes the copy.
     * Commits that wait for a synchronous copy are cancelled meanwhile, which leaves them on the server alone.
     */
    private boolean failOver(boolean synchronous) throws Exception {
        Instant from = Instant.now();
        try (FaultProxy replication = new FaultProxy(server.port());
                Server primary = (Server) server) {
            Server replica = primary.replicate(replication.port());
            Map<String, Head> had;
            long era;
            Instant replayed;
            Instant guardedSince = Instant.MAX;
            try {
                recovered(from, false);
                if (synchronous) {
                    primary.requireStandby();
                    guardedSince = Instant.now();
                    awaitProgress();
                }
                replayed = Instant.now();
                replica.awaitReplayOf(primary);
                replication.swallow();
                Instant silentSince = Instant.now();
                if (synchronous) {
                    Waits.until(primary::cancelWaitingCommits);
                    while (Instant.now().isBefore(silentSince.plusSeconds(2))) {
                        primary.cancelWaitingCommits();
                    }
                } else {
                    awaitProgress();
                    Waits.until(() -> chats.hasFinishedATurnBegunAfter(silentSince));
                    Thread.sleep(random.nextInt(200, 1000));
                }
                had = heads(primary);
                era = primary.sql().queryForObject("select " + SCHEMA + ".era()", long.class);
                from = synchronous ? silentSince : Instant.now();
                primary.crash();
                replica.promote();
            } finally {
                server = replica;
            }
            requireAcknowledgedWrites(heads(replica), guardedSince);
            noteLosses(had, heads(replica), era);
            chats.failovers.add(new ChatChecker.Failover(replayed, Instant.now(), synchronous));
            proxy.routeTo(replica.port());
        }
        return recovered(from, true);
    }

    /** Readers may have seen what a synchronous replica lacks, but no writer may have been told that it is stored. */
    private void requireAcknowledgedWrites(Map<String, Head> kept, Instant since) {
        Stream.concat(workloads.keySet().stream(), answers.stream().map(Produced::history))
                .forEach(history -> assertThat(history.writes)
                        .as(
                                "writes to %s that were acknowledged, and that the synchronous replica lacks",
                                history.stream)
                        .noneMatch(write -> write.outcome() == History.Outcome.ACKNOWLEDGED
                                && write.began().isAfter(since)
                                && write.lastIndex()
                                        >= kept.getOrDefault(history.stream, Head.NONE)
                                                .nextIndex()));
    }

    /** No node reaches a database meanwhile, so whatever a client hears of later is either kept or began earlier. */
    private void noteLosses(Map<String, Head> had, Map<String, Head> kept, long era) {
        Instant now = Instant.now();
        workloads.forEach((history, workload) -> {
            Head head = kept.getOrDefault(history.stream, Head.NONE);
            if (!head.ended()) {
                boolean lostEnd = workload.isEnding();
                history.add(new History.Failover(now, head.nextIndex(), lostEnd, head.era() != era));
                if (lostEnd) {
                    tasks.add(clients.threads.submit(workload::endAgain));
                }
            }
        });
        for (Produced answer : answers) {
            Head head = kept.getOrDefault(answer.history().stream, Head.NONE);
            Head before = had.getOrDefault(answer.history().stream, Head.NONE);
            if (head.equals(Head.NONE) && !before.equals(Head.NONE) && !answer.history().claimed) {
                // Readers may have found it, but its producer was never told of it, and creates another.
                answer.history().add(new History.Failover(now, 0, false, true));
            }
            if (!head.ended()) {
                boolean changedHands = answer.history().source.kind() == Kind.RELAY && fleet.isOffDuty(answer.node());
                boolean lostIdentity = head.equals(Head.NONE) || (changedHands && head.era() != era);
                damage.add(new Damage(answer, new History.Failover(now, head.nextIndex(), true, lostIdentity)));
                if (head.nextIndex() < before.nextIndex()) {
                    damagedAnswers.add(answer.history());
                }
            }
        }
    }

    /**
     * Whether its node left shortly before the failover or right after. Once it is handed over, that may be any node.
     */
    private boolean hadNobodyToRepairIt(Damage damage) {
        Program first = damage.answer().node();
        Instant from = damage.failover().time().minus(Fleet.LEASE.multipliedBy(3));
        Instant to = damage.failover().time().plus(Fleet.LEASE);
        boolean handedOver = damage.answer().history().source.kind() == Kind.RELAY
                && fleet.anyExited(first::equals, Instant.MIN, to);
        return fleet.anyExited(node -> handedOver || node.equals(first), from, to);
    }

    private boolean killNode() throws Exception {
        int choice = random.nextInt(NODES);
        if (!afterKill.isDone()) {
            return false;
        }
        List<Program> nodes = fleet.serving();
        Program victim = nodes.get(choice % nodes.size());
        List<History> doomed = burden(victim);
        Instant time = fleet.kill(victim);
        doomed.stream()
                .filter(each -> each.source.kind() != Kind.RELAY)
                .forEach(each -> kills.add(new Kill(each, time)));
        afterKill = clients.threads.submit(fleet::startNode);
        return tasks.add(afterKill);
    }

    /** One step of a rolling deploy: the oldest node drains while its successor starts. */
    private boolean deploy() throws Exception {
        if (!afterDeploy.isDone()) {
            return false;
        }
        Program oldest = fleet.serving().get(0);
        burden(oldest);
        finishLater(awaitRunning(List.of(produce(oldest, Kind.PIPE, 100), produce(oldest, Kind.BLOCKING, 50))));
        fleet.terminate(oldest);
        tasks.add(clients.threads.submit(() -> fleet.awaitTermination(oldest)));
        afterDeploy = clients.threads.submit(fleet::startNode);
        return tasks.add(afterDeploy);
    }

    /** Gives a node that is about to go some answers that it cannot finish. */
    private List<History> burden(Program node) throws Exception {
        tools.burden(node, errands).forEach(rest -> tasks.add(clients.threads.submit(rest)));
        CompletableFuture<Void> answering = new CompletableFuture<>();
        tasks.add(clients.threads.submit(() -> chats.askAtLength(node, () -> answering.complete(null))));
        List<Produced> doomed = awaitRunning(List.of(
                produce(node, Kind.PIPE, ENDLESS),
                produce(node, Kind.BLOCKING, ENDLESS),
                produce(node, Kind.RELAY, 2000)));
        finishLater(doomed);
        assertThat(answering).succeedsWithin(Waits.PATIENCE);
        return doomed.stream().map(Produced::history).toList();
    }

    private static List<Produced> awaitRunning(List<Produced> answers) {
        Waits.until(
                () -> answers.stream().allMatch(each -> each.readers().get(0).delivered() > 0));
        return answers;
    }

    private void finishLater(List<Produced> answers) {
        answers.forEach(each -> tasks.add(clients.threads.submit(() -> finish(each))));
    }

    private Produced produce(Program node, Kind kind, int count) {
        History history = clients.newAnswer(kind, count);
        CompletableFuture<Boolean> listed = new CompletableFuture<>();
        Produced answer = new Produced(
                history,
                node,
                Clients.FORMS.stream()
                        .map(form -> clients.follow(history, form, 0))
                        .toList(),
                clients.threads.submit(() -> {
                    listed.get();
                    return clients.produce(node.url(), history, PAUSE_MILLIS);
                }));
        listed.complete(answers.add(answer));
        return answer;
    }

    /** A node that leaves may take with it an answer that it had not yet created, or whose creation was lost. */
    private Void finish(Produced answer) throws Exception {
        History history = answer.history();
        answer.request().get();
        assertThat(history.claimed || fleet.isLeaving(answer.node()))
                .as("%s was started", history.stream)
                .isTrue();
        Waits.patiently()
                .alias(history.stream + " has ended")
                .pollInterval(Duration.ofMillis(100))
                .ignoreExceptions()
                .until(() -> answer.readers().stream().allMatch(Clients.Reader::hasStopped)
                        || (fleet.hasExited(answer.node()) && !exists(history)));
        history.orphaned = fleet.isOffDuty(answer.node());
        histories.add(history);
        for (Clients.Reader reader : answer.readers()) {
            reader.finishIfItFoundTheStream();
        }
        return null;
    }

    private boolean exists(History history) {
        return server.sql()
                .queryForObject(
                        "select count(*) > 0 from " + SCHEMA + ".stream where name = ?", Boolean.class, history.stream);
    }

    private static Map<String, Head> heads(Database server) {
        return server
                .sql()
                .query(
                        "select name, next_index, state <> 'OPEN', era from " + SCHEMA
                                + ".stream_head where name is not null",
                        (row, n) -> Map.entry(
                                row.getString(1), new Head(row.getLong(2), row.getBoolean(3), row.getLong(4))))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private void repeat(Callable<?> work) {
        tasks.add(clients.threads.submit(() -> {
            while (!calm) {
                work.call();
            }
            return null;
        }));
    }

    @Override
    public void close() throws IOException {
        clients.close();
        fleet.close();
        proxy.close();
        server.close();
    }
}

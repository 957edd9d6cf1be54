package dev.workflowstream.benchmarks.scenarios;

import static java.util.stream.Collectors.joining;

import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Cpu;
import dev.workflowstream.benchmarks.harness.Unit;
import dev.workflowstream.benchmarks.harness.Workspace;
import dev.workflowstream.benchmarks.load.Rig;
import dev.workflowstream.benchmarks.load.Route;
import dev.workflowstream.benchmarks.load.Setup;
import dev.workflowstream.benchmarks.load.Window;
import dev.workflowstream.testing.CitusCluster;
import dev.workflowstream.testing.TestPostgres;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.util.Assert;
import org.springframework.util.function.ThrowingConsumer;

/** The chat load on one server and on Citus clusters, and where its cost falls. Each cluster is new. */
public final class Citus {

    private static final Setup SETUP = Setup.of(Route.CHAT, Setup.Server.TOMCAT);
    private static final int PORT = 9740;
    private static final int MOST_WORKERS = 3;

    /** Six shards spread evenly over each of the clusters. */
    private static final String[] PROPERTIES = {TestPostgres.DISTRIBUTION + "=citus", "workflow.stream.schema.shards=6"
    };

    private static final List<String> COLUMNS = List.of(
            "Database",
            "CPU per token",
            "On the coordinator",
            "On each worker",
            "Coordinator's share",
            "Delay, p50",
            "Delay, p99",
            "Chunks on each worker");

    private final Lab lab;
    private final int answers;

    /** @param chosen the number of answers, if any, in place of 300 */
    public Citus(Lab lab, List<Integer> chosen) {
        this.lab = lab;
        answers = chosen.isEmpty() ? lab.options.scaled(300) : chosen.get(0);
    }

    public void run() throws Exception {
        try (Stage stage = lab.stage()) {
            Rig.Reading reading = measure(loaded(new Rig(stage, SETUP)));
            report("PostgreSQL", reading.window(), reading.store(), "", "", "", "");
        }
        for (int workers = 1; workers <= MOST_WORKERS; workers++) {
            CitusCluster cluster =
                    CitusCluster.start(Workspace.directory("citus").resolve("nodes"), PORT, workers);
            // Its servers are no children of this process, and would outlive a run that is interrupted.
            Thread stop =
                    new Thread(() -> ThrowingConsumer.of(CitusCluster::stop).accept(cluster));
            Runtime.getRuntime().addShutdownHook(stop);
            try (Stage stage = new Stage(cluster.url(0))) {
                onCluster(cluster, workers, loaded(new Rig(stage, SETUP, PROPERTIES)));
            } finally {
                if (Runtime.getRuntime().removeShutdownHook(stop)) {
                    cluster.stop();
                }
            }
        }
    }

    private void onCluster(CitusCluster cluster, int workers, Rig rig) throws Exception {
        List<Long> servers =
                IntStream.rangeClosed(0, workers).mapToObj(cluster::postmaster).toList();
        double[] before = servers.stream().mapToDouble(Cpu::micros).toArray();
        Window window = measure(rig).window();
        List<Double> micros = IntStream.rangeClosed(0, workers)
                .mapToObj(node -> (Cpu.micros(servers.get(node)) - before[node]) / (double) window.tokens())
                .toList();
        double total = micros.stream().mapToDouble(Double::doubleValue).sum();
        double share = 100 * micros.get(0) / total;
        String name = "Citus, " + workers + (workers == 1 ? " worker" : " workers");
        report(
                name,
                window,
                total,
                Unit.MICROS.format(micros.get(0)),
                micros.stream().skip(1).map(Unit::round).collect(joining(", ", "", " µs")),
                "%.0f%%".formatted(share),
                shares(cluster.chunksByWorker("workflow_stream").values()));
    }

    /** Returns when answers end, and are compacted, as fast as they begin, and the node's code has been compiled. */
    private Rig loaded(Rig rig) throws Exception {
        rig.offer(answers);
        Thread.sleep(1000L * lab.options.seconds(10));
        return rig;
    }

    private Rig.Reading measure(Rig rig) throws Exception {
        Rig.Reading reading = rig.measure(Duration.ofSeconds(lab.options.seconds(12)));
        Assert.state(reading.window().failure().isEmpty(), reading.window().failure());
        return reading;
    }

    private void report(
            String name,
            Window window,
            double micros,
            String coordinator,
            String workers,
            String share,
            String chunks) {
        lab.report.line(
                "citus",
                COLUMNS,
                window.sustains(answers)
                        ? name
                        : "%s (**not sustained**: %.0f%% delivered)".formatted(name, 100 * window.served() / answers),
                Unit.MICROS.format(micros),
                coordinator,
                workers,
                share,
                Unit.MILLIS.format(window.p50()),
                Unit.MILLIS.format(window.p99()),
                chunks);
    }

    private static String shares(Collection<Long> counts) {
        long all = counts.stream().mapToLong(Long::longValue).sum();
        return counts.stream()
                .map(count -> "%.0f%%".formatted(100.0 * count / all))
                .collect(joining(", "));
    }
}

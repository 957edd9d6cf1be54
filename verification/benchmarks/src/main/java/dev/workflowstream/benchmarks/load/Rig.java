package dev.workflowstream.benchmarks.load;

import dev.workflowstream.benchmarks.contenders.Server;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Child;
import dev.workflowstream.benchmarks.harness.Cpu;
import dev.workflowstream.benchmarks.harness.Timing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Nodes of one web server, their clients, and the meters on them. They end with the stage. */
public final class Rig {

    /** A window, and the microseconds of CPU that each of its tokens took. The store is PostgreSQL, or Redis. */
    public record Reading(Window window, double nodes, double store, double clients) {
        @Override
        public String toString() {
            return "%s; CPU per token: nodes %.1f, store %.1f, clients %.1f".formatted(window, nodes, store, clients);
        }
    }

    private static final int WARMING_CLIENTS = 150;
    private static final int WARMING_TOKENS = 20;

    private final Stage stage;
    private final List<String> args;
    private final List<Child> nodes = new ArrayList<>();
    private final List<Integer> ports = new ArrayList<>();
    private Crowd crowd;
    private long store;

    public Rig(Stage stage, Setup setup, String... properties) throws Exception {
        this.stage = stage;
        args = new ArrayList<>(List.of(stage.url, setup.server() == Setup.Server.NETTY ? Server.WEBFLUX : Server.MVC));
        args.addAll(List.of(properties));
        crowd = crowdFor(setup);
    }

    /** Goes on to another setup of the same server, on nodes that stay warm. It must not need fewer of them. */
    public void change(Setup setup) throws Exception {
        drain();
        crowd.close();
        crowd = crowdFor(setup);
    }

    private Crowd crowdFor(Setup setup) throws Exception {
        while (nodes.size() < setup.nodes()) {
            Child node = stage.own(Child.java(LoadNode.class, Child.DEFAULT_HEAP, args.toArray(String[]::new)));
            nodes.add(node);
            ports.add(node.next().path("port").asInt());
        }
        store = setup.route() == Route.REDIS
                ? stage.redis().server.pid()
                : Cpu.postmasterOf(stage.number("select pg_backend_pid()"));
        return stage.own(new Crowd(setup, List.copyOf(ports)));
    }

    /** Short answers get the code of a turn compiled, and leave the compiler some of the cores. */
    public void warmUp(Duration length) throws Exception {
        crowd.askFor(WARMING_TOKENS);
        crowd.resize(WARMING_CLIENTS, Duration.ofSeconds(1));
        Thread.sleep(length.toMillis());
        drain();
        crowd.askFor(crowd.setup.tokens());
    }

    /** Returns when there are so many clients. */
    public void offer(int clients) throws Exception {
        crowd.resize(clients, Crowd.RAMP);
        Thread.sleep(Crowd.RAMP.toMillis());
        Timing.until("clients to leave", () -> crowd.running() <= clients);
    }

    /** So many clients ask within a second, and the next window begins. */
    public void flood(int clients) {
        crowd.window();
        crowd.resize(clients, Duration.ofSeconds(1));
    }

    /** Lets every answer end, and returns what the clients have seen since the last window. */
    public Window drain() throws Exception {
        crowd.resize(0, Duration.ZERO);
        Timing.until("the answers to end", () -> crowd.running() == 0);
        return crowd.window();
    }

    /** Leaves out whatever the clients have seen so far. */
    public Reading measure(Duration length) throws InterruptedException {
        crowd.window();
        return next(length);
    }

    /** Goes on from the last window. */
    public Reading next(Duration length) throws InterruptedException {
        double[] before = cpu();
        Thread.sleep(length.toMillis());
        Window window = crowd.window();
        double[] after = cpu();
        double tokens = window.tokens() == 0 ? Double.NaN : (double) window.tokens();
        return new Reading(
                window,
                (after[0] - before[0]) / tokens,
                (after[1] - before[1]) / tokens,
                (after[2] - before[2]) / tokens);
    }

    private double[] cpu() {
        return new double[] {
            nodes.stream().mapToDouble(node -> Cpu.micros(node.pid())).sum(), Cpu.micros(store), Cpu.ownMicros()
        };
    }
}

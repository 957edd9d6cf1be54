package dev.workflowstream.benchmarks.load;

import dev.workflowstream.benchmarks.contenders.Server;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Child;
import dev.workflowstream.benchmarks.harness.Cpu;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The processes of one setup, its clients, and the meters on them. They end with the stage. */
public final class Rig {

    /** A window, and the microseconds of CPU that each of its tokens took. The store is PostgreSQL, or Redis. */
    public record Reading(Window window, double nodes, double store, double clients) {}

    private static final int WARMING_CLIENTS = 150;
    private static final int WARMING_TOKENS = 20;

    public final Crowd crowd;

    private final List<Child> nodes = new ArrayList<>();
    private final Setup setup;
    private final long store;

    public Rig(Stage stage, Setup setup, String... properties) throws Exception {
        this.setup = setup;
        List<String> args =
                new ArrayList<>(List.of(stage.url, setup.server() == Setup.Server.NETTY ? Server.WEBFLUX : Server.MVC));
        args.addAll(List.of(properties));
        if (setup.route() == Route.REDIS) {
            args.add("redis=" + stage.redis().port);
            store = stage.redis().server.pid();
        } else {
            store = Cpu.postmasterOf(stage.number("select pg_backend_pid()"));
        }
        for (int i = 0; i < setup.nodes(); i++) {
            nodes.add(stage.own(Child.java(LoadNode.class, Child.DEFAULT_HEAP, args.toArray(String[]::new))));
        }
        List<Integer> ports = new ArrayList<>();
        for (Child node : nodes) {
            ports.add(node.next().path("port").asInt());
        }
        crowd = stage.own(new Crowd(setup, ports));
    }

    /** Short answers get the code of a turn compiled, and leave the compiler some of the cores. */
    public void warmUp(Duration length) throws InterruptedException {
        crowd.askFor(WARMING_TOKENS);
        crowd.resize(WARMING_CLIENTS);
        Thread.sleep(length.toMillis());
        crowd.resize(0);
        crowd.askFor(setup.tokens());
    }

    /** Returns when there are so many clients. */
    public void offer(int clients) throws InterruptedException {
        crowd.resize(clients);
        Thread.sleep(Crowd.RAMP.toMillis());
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

package dev.workflowstream.benchmarks.scenarios;

import static java.util.stream.Collectors.joining;

import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import dev.workflowstream.benchmarks.load.Capacity;
import dev.workflowstream.benchmarks.load.Rig;
import dev.workflowstream.benchmarks.load.Route;
import dev.workflowstream.benchmarks.load.Setup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** How many live answers each route serves to HTTP clients at once. */
public final class Served {

    private static final Setup CHAT = Setup.of(Route.CHAT, Setup.Server.TOMCAT);
    private static final List<String> COLUMNS = List.of(
            "Route",
            "Server",
            "Answers at once",
            "Against the `Flux`",
            "Delay, p50",
            "Delay, p99",
            "Node CPU per token",
            "Store CPU per token");

    /**
     * @param warmUp in seconds; nodes that have served an earlier side need less
     * @param first the load that its search begins with
     */
    private record Side(Setup setup, int warmUp, int first) {}

    private final List<String> chosen;
    private final List<Integer> loads;
    private final Map<Setup, Integer> found = new HashMap<>();

    /** Empty lists stand for every side, and for a search. */
    public Served(List<String> chosen, List<Integer> loads) {
        this.chosen = chosen;
        this.loads = loads;
    }

    private static List<Side> sides(Setup.Server server) {
        Setup chat = Setup.of(Route.CHAT, server);
        List<Side> sides = new ArrayList<>(List.of(
                new Side(Setup.of(Route.FLUX, server), 60, server == Setup.Server.NETTY ? 3_000 : 2_000),
                new Side(Setup.of(Route.REDIS, server), 15, 1_500),
                new Side(chat, 60, 2_500),
                new Side(Setup.of(Route.PIPE, server), 45, 2_500)));
        if (server == Setup.Server.TOMCAT) {
            sides.add(3, new Side(chat.withTokens(1_000), 0, 3_500));
            sides.add(new Side(chat.withNodes(3), 70, 2_000));
        }
        return sides;
    }

    public void run(Lab lab) throws Exception {
        for (Setup.Server server : Setup.Server.values()) {
            List<Side> sides = sides(server).stream()
                    .filter(side -> chosen.isEmpty() || chosen.contains(side.setup.id()))
                    .filter(side -> lab.options.peers() || side.setup.route() != Route.REDIS)
                    .toList();
            if (!sides.isEmpty()) {
                measure(lab, sides);
                headline(lab, server);
            }
        }
    }

    /** What one Tomcat node sustains of the chat. It is measured now, unless this run has done so. */
    int chatCapacity(Lab lab) throws Exception {
        if (!found.containsKey(CHAT) && loads.isEmpty()) {
            measure(
                    lab,
                    sides(CHAT.server()).stream()
                            .filter(side -> side.setup.equals(CHAT))
                            .toList());
        }
        return found.computeIfAbsent(CHAT, setup -> loads.get(0));
    }

    private void measure(Lab lab, List<Side> sides) throws Exception {
        try (Stage stage = lab.stage()) {
            String[] redis = lab.options.peers() ? new String[] {"redis=" + stage.redis().port} : new String[0];
            Rig rig = new Rig(stage, sides.get(0).setup, redis);
            Duration window = Duration.ofSeconds(lab.options.seconds(8));
            for (Side side : sides) {
                Timing.progress(side.setup.id());
                rig.change(side.setup);
                rig.warmUp(Duration.ofSeconds(lab.options.seconds(side.warmUp)));
                report(
                        lab,
                        side.setup,
                        loads.isEmpty()
                                ? Capacity.search(rig, side.first, 500, window)
                                : Capacity.among(rig, loads, window));
            }
        }
    }

    private void report(Lab lab, Setup setup, Optional<Capacity> capacity) {
        found.put(setup, capacity.map(Capacity::answers).orElse(0));
        int flux = found.getOrDefault(Setup.of(Route.FLUX, setup.server()), 0);
        Optional<Rig.Reading> reading = capacity.map(Capacity::reading);
        lab.report.line(
                "served",
                COLUMNS,
                setup.label(),
                setup.server().label(),
                answers(setup),
                flux == 0
                        ? ""
                        : "%.1f×".formatted(capacity.map(Capacity::answers).orElse(0) / (double) flux),
                reading.map(each -> Unit.MILLIS.format(each.window().p50())).orElse(""),
                reading.map(each -> Unit.MILLIS.format(each.window().p99())).orElse(""),
                reading.map(each -> Unit.MICROS.format(each.nodes())).orElse(""),
                reading.filter(each -> setup.route() != Route.FLUX)
                        .map(each -> Unit.MICROS.format(each.store()))
                        .orElse(""));
    }

    private void headline(Lab lab, Setup.Server server) {
        Setup chat = Setup.of(Route.CHAT, server);
        if (found.containsKey(chat)) {
            lab.report.headline(
                    "Chat answers served at once on " + server.label() + ", each at 50 tokens a second",
                    answers(chat),
                    Stream.of(
                                    Map.entry(Route.FLUX, "a plain `Flux` that stores nothing"),
                                    Map.entry(Route.REDIS, "Redis Streams"))
                            .filter(peer -> found.containsKey(Setup.of(peer.getKey(), server)))
                            .map(peer -> peer.getValue() + ": " + answers(Setup.of(peer.getKey(), server)))
                            .collect(joining("; ")));
        }
    }

    private String answers(Setup setup) {
        return "%,d".formatted(found.get(setup));
    }
}

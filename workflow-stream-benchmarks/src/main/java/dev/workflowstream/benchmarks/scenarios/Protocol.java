package dev.workflowstream.benchmarks.scenarios;

import static dev.workflowstream.benchmarks.harness.Comparison.NO_TARGET;

import dev.workflowstream.benchmarks.contenders.ProtocolClient;
import dev.workflowstream.benchmarks.contenders.Server;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Arrivals;
import dev.workflowstream.benchmarks.harness.Comparison;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.springframework.util.function.ThrowingFunction;

/** The Durable Streams adapter beside the protocol's reference server, each in its own process, with one client. */
public record Protocol(Lab lab) {

    public void run() throws Exception {
        Stage stage = lab.stage();
        Server server = new Server(stage, "512m", Server.MVC, "workflow.stream.durable-streams.enabled=true");
        List<ProtocolClient> sides = new ArrayList<>(List.of(new ProtocolClient(server.port)));
        if (lab.options.peers()) {
            sides.add(ProtocolClient.reference(stage));
        }
        Shape appends = Shape.of(64 * lab.options.scaled(200), 100);
        compare("64 appenders on 64 streams", Unit.CHUNKS, 2, sides, side -> side.write(appends, Writing.MANY_STREAMS))
                .onColdServers(true)
                .run();
        compare(
                        "one append's round trip",
                        Unit.MILLIS,
                        NO_TARGET,
                        sides,
                        side -> 1000 / side.write(appends.withCount(200), Writing.ONE_BY_ONE))
                .run();
        compare("append to long-poll, p50", Unit.MILLIS, NO_TARGET, sides, Protocol::live)
                .run();

        Map<String, Shape> written = new LinkedHashMap<>();
        for (Shape full : List.of(Shape.of(5_000, 200), new Shape("30 KB", 1_000, Shape.L.size(), false))) {
            String run = Writing.newRun();
            Shape shape = lab.options.scaled(full);
            sides.forEach(side -> side.write(run, shape, Writing.ONE_BY_ONE));
            written.put(run + "/0", shape);
        }
        stage.compact();
        for (Map.Entry<String, Shape> stream : written.entrySet()) {
            Shape shape = stream.getValue();
            String work = "catch-up read of %,d × %s".formatted(shape.count(), shape.name());
            compare(work, Unit.speed(shape), 2, sides, side -> side.replay(stream.getKey(), shape))
                    .onColdServers(shape.size() < Shape.L.size())
                    .run();
        }
    }

    private Comparison compare(
            String work,
            Unit unit,
            double target,
            List<ProtocolClient> sides,
            ThrowingFunction<ProtocolClient, Double> sample) {
        return lab.compare("Durable Streams: " + work, unit, () -> sample.apply(sides.get(0)))
                .peer("reference server", target, () -> sample.apply(sides.get(1)));
    }

    private static double live(ProtocolClient side) throws Exception {
        String stream = Writing.newStream();
        side.create(stream);
        Arrivals arrivals = new Arrivals(1, 100, 0, 50);
        Consumer<byte[]> follower = arrivals.follower(0);
        arrivals.watch(Timing.start(() -> side.follow(stream, Shape.of(51, 100), follower)));
        ObjIntConsumer<byte[]> send = (chunk, number) -> side.append(stream, List.of(chunk));
        return arrivals.prime(send).run(Live.PER_SECOND, send).millis(50);
    }
}

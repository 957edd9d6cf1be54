package dev.workflowstream.benchmarks.scenarios;

import static dev.workflowstream.benchmarks.harness.Shown.MANUAL;

import dev.workflowstream.benchmarks.contenders.ProtocolClient;
import dev.workflowstream.benchmarks.contenders.Server;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Comparison;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Unit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
        Shape appends = new Shape(64 * lab.options.scaled(200), 100);
        compare("64 appenders on 64 streams", Unit.CHUNKS, 2, sides, side -> side.write(appends, Writing.MANY_STREAMS))
                .onColdServers(true)
                .run();
        Map<String, Shape> written = new LinkedHashMap<>();
        for (Shape full : List.of(new Shape(5_000, 200), Shape.L.withCount(1_000))) {
            String run = Writing.newRun();
            Shape shape = lab.options.scaled(full);
            sides.forEach(side -> side.write(run, shape, Writing.ONE_BY_ONE));
            written.put(run + "/0", shape);
        }
        stage.compact();
        for (Map.Entry<String, Shape> stream : written.entrySet()) {
            Shape shape = stream.getValue();
            String work = "read of " + shape.name();
            compare(work, Unit.speed(shape), 1, sides, side -> side.replay(stream.getKey(), shape))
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
        return lab.compare(MANUAL, "Durable Streams: " + work, unit, () -> sample.apply(sides.get(0)))
                .peer("reference server", target, () -> sample.apply(sides.get(1)));
    }
}

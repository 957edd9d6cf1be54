package dev.workflowstream.benchmarks.scenarios;

import dev.workflowstream.benchmarks.contenders.EventSource;
import dev.workflowstream.benchmarks.contenders.Server;
import dev.workflowstream.benchmarks.harness.Check;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import java.util.List;

/** Whole streams over HTTP, from a server in another JVM. */
public record SseReplay(Lab lab) {

    public void run() throws Exception {
        History history = lab.history();
        try (Server mvc = new Server(history.stage, "512m", Server.MVC)) {
            for (Shape shape : List.of(history.m, history.l)) {
                String work = "SSE replay of " + shape.name();
                lab.compare(work, Unit.speed(shape), () -> replay(mvc, "/streams/", shape))
                        .peer("SseEmitter", () -> replay(mvc, "/paged/", shape))
                        .run(shape.equals(history.m) ? 8 : 4);
            }
        }
    }

    private double replay(Server server, String route, Shape shape) throws Exception {
        String path = route + lab.history().stream(shape);
        return Check.all(shape)
                .rate(check -> EventSource.follow(server.port, path, check).block(Timing.PATIENCE));
    }
}

package dev.workflowstream.benchmarks.scenarios;

import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.load.*;
import java.time.Duration;
import java.util.List;

public record Served(Lab lab) {
    public void run(List<String> sides, List<Integer> answers) throws Exception {
        for (String side : sides) {
            String[] f = side.toUpperCase().split("-");
            Setup setup = new Setup(
                    Route.valueOf(f[0]), Setup.Server.valueOf(f[1]), Integer.parseInt(f[2]), Integer.parseInt(f[3]));
            try (Stage stage = lab.stage()) {
                Rig rig = new Rig(stage, setup, System.getProperty("p", "x=y").split(","));
                rig.warmUp(Duration.ofSeconds(Integer.getInteger("warm", 30)));
                for (int n : answers) {
                    rig.crowd.resize(n);
                    Rig.Reading r = rig.next(Duration.ofSeconds(6));
                    Window w = r.window();
                    Timing.progress(
                            "%s %d served %.0f p50 %.0f p99 %.0f refused %d failed %d node %.2f db %.2f client %.2f busy %.0f%% %s"
                                    .formatted(
                                            side,
                                            n,
                                            w.served(),
                                            w.p50(),
                                            w.p99(),
                                            w.refused(),
                                            w.failed(),
                                            r.nodes(),
                                            r.store(),
                                            r.clients(),
                                            (r.nodes() + r.store() + r.clients()) * w.served() * 50 / 2e4,
                                            w.failure()));
                }
            }
        }
    }
}

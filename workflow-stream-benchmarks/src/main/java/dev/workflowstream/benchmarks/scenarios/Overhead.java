package dev.workflowstream.benchmarks.scenarios;

import dev.workflowstream.StreamReader;
import dev.workflowstream.benchmarks.contenders.App;
import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Child;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.Assert;
import tools.jackson.databind.JsonNode;

/** What an app pays for having the starter, and its meters. */
public record Overhead(Lab lab) {

    public void startUp() throws Exception {
        Stage stage = lab.stage();
        stage.node().close();
        List<Double> with = new ArrayList<>();
        List<Double> without = new ArrayList<>();
        for (int round = 0; round < 3; round++) {
            with.add(start(stage, true));
            without.add(start(stage, false));
        }
        lab.report.figure("Start-up of a JDBC app with the starter disabled", Unit.MILLIS, Timing.median(without));
        lab.report.atMost(
                "Start-up time that the starter adds", Unit.MILLIS, Timing.median(with) - Timing.median(without), 500);
    }

    private static double start(Stage stage, boolean enabled) throws Exception {
        try (Child app = Child.java(Overhead.class, "512m", stage.url, "workflow.stream.enabled=" + enabled)) {
            JsonNode answer = app.next();
            Assert.state(answer.path("enabled").asBoolean() == enabled, "The starter ignored its switch");
            return answer.path("millis").asDouble();
        }
    }

    /** The app. Takes a JDBC URL and a property, and answers with the time until its first query has returned. */
    public static void main(String[] args) {
        long began = System.nanoTime();
        try (ConfigurableApplicationContext app = App.start(args[0], List.of(args[1]))) {
            app.getBean(JdbcTemplate.class).execute("select 1");
            double millis = (System.nanoTime() - began) / 1e6;
            Child.answer(Map.of("millis", millis, "enabled", app.getBeanNamesForType(StreamReader.class).length > 0));
        }
    }

    public void metrics() throws Exception {
        Stage stage = lab.stage();
        Ours plain = stage.node("workflow.stream.metrics.enabled=false");
        Ours metered = stage.node();
        MeterRegistry registry = metered.meter();
        String stream = Writing.newStream();
        Shape shape = lab.options.scaled(Shape.M);
        plain.pipeline(stream, shape.count(), shape::chunk);
        stage.compact();
        compare("Replay M", plain, metered, node -> node.replay(stream, shape));
        compare("Appends by 64 writers", plain, metered, node -> node.write(Writes.MANY, Writing.MANY_STREAMS));
        Assert.state(registry.get("workflow.stream.append").timer().count() > 0, "Nothing was metered");
    }

    private void compare(String work, Ours plain, Ours metered, Function<Ours, Double> sample) throws Exception {
        lab.compare(work + " with metrics", Unit.CHUNKS, () -> sample.apply(metered))
                .against("without", 0.95, () -> sample.apply(plain))
                .run(7);
    }
}

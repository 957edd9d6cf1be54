package dev.workflowstream.benchmarks.scenarios;

import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.PagedSql;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.WorldPostgres;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Child;
import dev.workflowstream.benchmarks.harness.Options;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Unit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Disk and heap. */
public record Footprint(Lab lab) {

    public void disk() throws Exception {
        Stage stage = lab.stage();
        Shape shape = new Shape(Math.max(5_000, lab.options.scaled(20_000)), 100);
        String run = Writing.newRun();
        Ours ours = stage.node(Ours.NO_COMPACTION, Ours.NO_FLUSH);
        ours.write(run, shape, Writing.ONE_BY_ONE);
        ours.writer.complete(run + "/0");
        if (lab.options.peers()) {
            stage.world().write(shape, new Writing(1, 100));
        }
        disk("not yet compacted", stage, shape);
        stage.compact();
        ours.replay(run + "/0", shape);
        disk("compacted", stage, shape);
    }

    private void disk(String state, Stage stage, Shape shape) throws Exception {
        lab.compare("Disk per 100 B chunk, " + state, Unit.of("B"), () -> size(stage, Stage.SEGMENTS) / shape.count())
                .peer(WorldPostgres.NAME, () -> size(stage, PagedSql.TABLE) / shape.count())
                .runOnce();
    }

    /** With indexes and TOAST, and without the free space that later rows would fill. */
    private static double size(Stage stage, String table) {
        stage.jdbc.execute("vacuum full " + table);
        return (double) stage.number("select pg_total_relation_size('" + table + "')");
    }

    public void heap() throws Exception {
        Stage stage = lab.stage();
        Shape.L.chunk(0); // The small JVM has no room to prepare the text.
        Child child = stage.own(Child.java(Footprint.class, "64m", stage.url, String.valueOf(lab.options.scale())));
        for (Shape shape : shapes(lab.options)) {
            double rate = child.next().path("rate").asDouble();
            lab.report.figure("Replay of " + shape.name() + ", written and read in `-Xmx64m`", Unit.speed(shape), rate);
        }
    }

    private static List<Shape> shapes(Options options) {
        return Stream.of(Shape.XL, Shape.L).map(options::scaled).toList();
    }

    /** The small JVM. Takes a JDBC URL and the scale, and answers with each shape's replay speed. */
    public static void main(String[] args) throws Exception {
        try (Ours ours = new Ours(args[0])) {
            for (Shape shape : shapes(new Options(Double.parseDouble(args[1]), false))) {
                String stream = Writing.newStream();
                ours.pipeline(stream, shape);
                Child.answer(Map.of("rate", ours.replay(stream, shape)));
            }
        }
    }
}

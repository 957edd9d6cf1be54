package dev.workflowstream.benchmarks.scenarios;

import static dev.workflowstream.benchmarks.harness.Shown.IF_MISSED;
import static dev.workflowstream.benchmarks.harness.Shown.MANUAL;
import static java.util.Objects.requireNonNull;

import dev.workflowstream.Batch;
import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Shown;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.springframework.util.Assert;

/** Data that the work does not touch and so must not be slowed by. */
public record Wide(Lab lab) {

    private static final double UNAFFECTED = 1 / 1.5;
    private static final Shape TINY = new Shape(1, 100);

    /** A node on a table of ended one-chunk streams, in runs of ten. */
    private record Table(Ours ours, int streams) {

        /** One stream is written through the API and copied in SQL, because a million calls would take minutes. */
        static Table fill(Stage stage, int streams) {
            Timing.progress("Filling a table with %,d streams".formatted(streams));
            Ours ours = stage.node();
            ours.writer.write("run-0/0", Batch.bytes(TINY.chunk(0)).thenComplete());
            stage.jdbc.update("""
                    with copies as (
                        insert into workflow_stream.stream (id, name, run, media_type, kind, state, ended_at)
                        select id - 86400000000 + n, 'run-' || n / 10 || '/' || n % 10, 'run-' || n / 10, media_type, kind, state,
                               ended_at - interval '1 day'
                        from workflow_stream.stream, generate_series(1, ? - 1) n returning id)
                    insert into workflow_stream.stream_segment
                    select (jsonb_populate_record(g, jsonb_build_object('stream_id', id))).*
                    from copies, workflow_stream.stream_segment g""", streams);
            stage.settle();
            return new Table(ours, streams);
        }

        String anyRun() {
            return "run-" + ThreadLocalRandom.current().nextInt(streams / 10);
        }

        double info() {
            String stream = anyRun() + "/3";
            return Timing.millis(
                    () -> Assert.state(ours.reader.info(stream).orElseThrow().size() == 100, stream));
        }

        double tinyStreams() {
            List<String> names = Writing.names(Writing.newRun(), 256);
            double millis = Timing.together(64, writer -> {
                for (String stream : names.subList(4 * writer, 4 * writer + 4)) {
                    ours.create(stream);
                    ours.writer.append(stream, TINY.chunk(0));
                    ours.writer.complete(stream);
                }
            });
            names.forEach(stream -> ours.replay(stream, TINY));
            return Timing.rate(names.size(), millis);
        }
    }

    public void manyStreams() throws Exception {
        Table small = Table.fill(lab.stage(), 1_000);
        Table large = Table.fill(lab.stage(), lab.options.scaled(1_000_000));
        compare(IF_MISSED, "`info`", Unit.MILLIS, large, small, Table::info);
        compare(
                MANUAL,
                "Create, append and complete by 64 writers",
                Unit.higher("streams/s"),
                large,
                small,
                Table::tinyStreams);
    }

    private void compare(Shown shown, String work, Unit unit, Table large, Table small, Function<Table, Double> sample)
            throws Exception {
        lab.compare(shown, work + " among %,d streams".formatted(large.streams), unit, () -> sample.apply(large))
                .against("among 1,000", UNAFFECTED, () -> sample.apply(small))
                .run();
    }

    /** A retention of one hour finds all of the table's streams a day old. */
    public void purge() throws Exception {
        Stage stage = lab.stage();
        Table table = Table.fill(stage, lab.options.scaled(100_000));
        Callable<Double> appends = () -> table.ours.write(Writes.MANY, Writing.MANY_STREAMS);
        List<Double> idle = new ArrayList<>();
        List<Double> during = new ArrayList<>();
        String left = "select count(*) from (select from " + Stage.STREAMS
                + " where purge_at < now() order by purge_at limit 1) s";
        for (int i = 0; i < 20; i++) {
            idle.add(appends.call());
        }
        table.ours.writer.expireAllEndedStreams(Duration.ofHours(1));
        double millis = Timing.millis(() -> Timing.until("the purge", () -> {
            during.add(appends.call());
            return stage.number(left) == 0;
        }));
        String streams = "%,d streams".formatted(table.streams);
        lab.compare(MANUAL, "Appends by 64 writers while purging " + streams, Unit.CHUNKS, () -> Timing.median(during))
                .against("no purge", 0.5, () -> Timing.median(idle.subList(10, 20)))
                .runOnce();
        lab.report.figure(IF_MISSED, "Purging " + streams + " beside those appends", Unit.lower("s"), millis / 1000);
    }

    /** A snapshot holds back clean-up in its own database only. */
    public void oldSnapshot() throws Exception {
        Stage held = lab.stage();
        Connection session = held.own(requireNonNull(held.jdbc.getDataSource()).getConnection());
        Ours ours = held.node();
        try (Statement statement = session.createStatement()) {
            statement.execute("begin isolation level repeatable read; select count(*) from " + Stage.SEGMENTS);
        }
        Stage free = lab.stage();
        Aged behindSnapshot = new Aged(held, ours, lab.options.scaled(20_000));
        Aged usual = new Aged(free, free.node(), lab.options.scaled(20_000));
        lab.compare(
                        IF_MISSED,
                        "Appends to a long stream behind an old snapshot",
                        Unit.CHUNKS,
                        () -> behindSnapshot.append(500))
                .against("no snapshot", UNAFFECTED, () -> usual.append(500))
                .run();
        behindSnapshot.verify();
        usual.verify();
    }

    /** An open stream that has had many appends, and whose old part has been compacted. */
    private static final class Aged {

        private final Ours ours;
        private final String stream = Writing.newStream();
        private int count;

        Aged(Stage stage, Ours ours, int chunks) throws Exception {
            this.ours = ours;
            append(chunks);
            stage.compact();
        }

        double append(int chunks) {
            List<byte[]> next = TINY.chunks(count, count + chunks);
            count += chunks;
            return Timing.rate(chunks, Timing.millis(() -> next.forEach(chunk -> ours.writer.append(stream, chunk))));
        }

        void verify() {
            ours.replay(stream, TINY.withCount(count));
        }
    }
}

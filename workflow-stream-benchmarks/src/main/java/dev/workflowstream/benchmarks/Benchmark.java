package dev.workflowstream.benchmarks;

import dev.workflowstream.benchmarks.harness.Options;
import dev.workflowstream.benchmarks.harness.Report;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.scenarios.Crowds;
import dev.workflowstream.benchmarks.scenarios.Footprint;
import dev.workflowstream.benchmarks.scenarios.Lab;
import dev.workflowstream.benchmarks.scenarios.Live;
import dev.workflowstream.benchmarks.scenarios.Overhead;
import dev.workflowstream.benchmarks.scenarios.Pipes;
import dev.workflowstream.benchmarks.scenarios.Protocol;
import dev.workflowstream.benchmarks.scenarios.Reads;
import dev.workflowstream.benchmarks.scenarios.SseReplay;
import dev.workflowstream.benchmarks.scenarios.Wide;
import dev.workflowstream.benchmarks.scenarios.Writes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.DefaultApplicationArguments;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.util.function.ThrowingConsumer;

/** The command behind the run script. Progress goes to standard error and the results to standard output. */
public final class Benchmark {

    private static final String USAGE = """
            Usage: workflow-stream-benchmarks/run [option...] [scenario...]

              --quick       a tenth of full size; without a scenario, only those marked *
              --scale=0.3   another fraction of full size
              --no-peers    workflow-stream alone, which needs neither Node nor Redis
              --debian      a throw-away cluster of Debian's PostgreSQL in place of the embedded one
              --url=URL     or any server, by its JDBC URL; the run makes and drops databases there
              --no-build    run what was built last
              --publish     put the results and the chart of a full run into docs/
              -X..., -D...  for every JVM, such as -XX:StartFlightRecording=settings=profile,filename=target

            Scenarios, in the order in which they run:""";

    private record Scenario(String name, boolean quick, String about, ThrowingConsumer<Lab> body) {}

    private static final List<Scenario> SCENARIOS = List.of(
            new Scenario("replay-loose", true, "M and XL before compaction", lab -> new Reads(lab).loose()),
            new Scenario("replay", true, "L, M and XL", lab -> new Reads(lab).replay()),
            new Scenario("first-chunk", true, "resuming near the tail", lab -> new Reads(lab).firstChunk()),
            new Scenario("cursors", true, "Flux and backwards", lab -> new Reads(lab).cursors()),
            new Scenario("sse", true, "replay on MVC and WebFlux", lab -> new SseReplay(lab).run()),
            new Scenario("appends", true, "1 and 64 writers", lab -> new Writes(lab).appends()),
            new Scenario("slow-commits", true, "1 ms added per commit", lab -> new Writes(lab).slowCommits()),
            new Scenario("batches", true, "batches and appendAsync", lab -> new Writes(lab).batches()),
            new Scenario("write-l", true, "30 KB chunks", lab -> new Writes(lab).large()),
            new Scenario("latency", true, "write to reader", lab -> new Live(lab).latency()),
            new Scenario("latency-load", true, "the same at 5,000 appends/s", lab -> new Live(lab).underLoad()),
            new Scenario("disk", true, "bytes for each chunk", lab -> new Footprint(lab).disk()),
            new Scenario("sustained", false, "appends beside compaction", lab -> new Writes(lab).sustained()),
            new Scenario("many-streams", false, "1,000 and 1,000,000", lab -> new Wide(lab).manyStreams()),
            new Scenario("chunk-sizes", false, "1 B to 16 MB, and random", lab -> new Wide(lab).chunkSizes()),
            new Scenario("old-snapshot", false, "appends behind one", lab -> new Wide(lab).oldSnapshot()),
            new Scenario("purge", false, "appends beside one", lab -> new Wide(lab).purge()),
            new Scenario("fan-out", false, "10,000 followers of a stream", lab -> new Crowds(lab).oneStream()),
            new Scenario(
                    "followers",
                    false,
                    "10,000 on 1,000 streams",
                    lab -> new Crowds(lab).manyStreams(Crowds.Stack.NETTY)),
            new Scenario(
                    "followers-tomcat",
                    false,
                    "the same on Tomcat",
                    lab -> new Crowds(lab).manyStreams(Crowds.Stack.TOMCAT)),
            new Scenario("stalled", false, "1,000 clients stop reading", lab -> new Crowds(lab).stalled()),
            new Scenario("storm", false, "2,000 clients reconnect", lab -> new Crowds(lab).storm()),
            new Scenario("pipes", false, "1,000 model answers at once", lab -> new Pipes(lab).run()),
            new Scenario("start-up", false, "what the starter adds", lab -> new Overhead(lab).startUp()),
            new Scenario("metrics", false, "what the meters cost", lab -> new Overhead(lab).metrics()),
            new Scenario("protocol", false, "Durable Streams over HTTP", lab -> new Protocol(lab).run()),
            new Scenario("heap", true, "every shape in 64 MB", lab -> new Footprint(lab).heap()));

    private Benchmark() {}

    public static void main(String[] args) throws IOException {
        Locale.setDefault(Locale.ROOT);
        System.exit(run(new DefaultApplicationArguments(args)));
    }

    private static int run(ApplicationArguments args) throws IOException {
        List<String> names = args.getNonOptionArgs();
        List<String> unknown = new ArrayList<>(names);
        unknown.addAll(args.getOptionNames());
        unknown.removeAll(List.of("quick", "scale", "no-peers", "url", "publish", "help"));
        SCENARIOS.forEach(scenario -> unknown.removeIf(scenario.name::equals));
        if (!unknown.isEmpty() || args.containsOption("help")) {
            unknown.forEach(argument -> System.err.println("Unknown: " + argument));
            System.out.println(USAGE);
            SCENARIOS.forEach(
                    each -> System.out.printf("%s %-16s %s%n", each.quick ? "*" : " ", each.name, each.about));
            return unknown.isEmpty() ? 0 : 2;
        }
        boolean quick = args.containsOption("quick");
        String scale = valueOf(args, "scale");
        String url = valueOf(args, "url");
        boolean whole = names.isEmpty() && !quick && scale == null && !args.containsOption("no-peers");
        if (scale != null && !scale.matches("(?=.*[1-9])\\d*\\.?\\d+")) {
            return refuse("--scale needs a number above 0, such as --scale=0.3");
        }
        if (url != null && !url.startsWith("jdbc:postgresql://")) {
            return refuse("--url needs a JDBC URL, such as --url=jdbc:postgresql://127.0.0.1/postgres?user=postgres");
        }
        if (args.containsOption("publish") && !whole) {
            return refuse("--publish needs every scenario, at full size and with the peers");
        }
        Options options = new Options(
                scale != null ? Double.parseDouble(scale) : quick ? 0.1 : 1,
                Duration.ofMillis(quick ? 50 : 250),
                Duration.ofMillis(quick ? 100 : 15_000),
                !args.containsOption("no-peers"));

        Report report = new Report();
        boolean failed = false;
        try (Lab lab = new Lab(options, report, url)) {
            String setting = lab.describe();
            for (Scenario scenario : SCENARIOS) {
                if (names.isEmpty() ? scenario.quick || !quick : names.contains(scenario.name)) {
                    failed |= !run(scenario, lab, report);
                }
            }
            String markdown = report.write(setting);
            System.out.println(markdown);
            if (args.containsOption("publish") && !failed) {
                report.publish(markdown);
            }
        } catch (CannotGetJdbcConnectionException e) {
            return refuse("PostgreSQL cannot be reached: " + e.getMostSpecificCause());
        }
        return failed ? 1 : 0;
    }

    private static @Nullable String valueOf(ApplicationArguments args, String option) {
        List<String> values = args.getOptionValues(option);
        return values == null ? null : String.join(" ", values);
    }

    private static int refuse(String why) {
        System.err.println(why);
        return 2;
    }

    /** A scenario that fails becomes a row, and the others still run. */
    private static boolean run(Scenario scenario, Lab lab, Report report) {
        Timing.progress(scenario.name + ": " + scenario.about);
        try {
            scenario.body.accept(lab);
            return true;
        } catch (RuntimeException e) {
            LogFactory.getLog(Benchmark.class).error(scenario.name + " failed", e);
            report.failed(scenario.name);
            return false;
        } finally {
            lab.endScenario();
        }
    }
}

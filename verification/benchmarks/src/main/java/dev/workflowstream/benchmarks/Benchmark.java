package dev.workflowstream.benchmarks;

import static dev.workflowstream.benchmarks.harness.Section.CHAT;
import static dev.workflowstream.benchmarks.harness.Section.CITUS;
import static dev.workflowstream.benchmarks.harness.Section.EVENTS;
import static dev.workflowstream.benchmarks.harness.Section.FOOTPRINT;
import static dev.workflowstream.benchmarks.harness.Section.HTTP;
import static dev.workflowstream.benchmarks.harness.Section.MODELS;
import static dev.workflowstream.benchmarks.harness.Section.READS;
import static dev.workflowstream.benchmarks.harness.Section.ROUTES;
import static dev.workflowstream.benchmarks.harness.Section.TOOLS;
import static dev.workflowstream.benchmarks.harness.Section.WRITES;

import dev.workflowstream.benchmarks.harness.Options;
import dev.workflowstream.benchmarks.harness.Report;
import dev.workflowstream.benchmarks.harness.Section;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.scenarios.Adapters;
import dev.workflowstream.benchmarks.scenarios.ChatRoutes;
import dev.workflowstream.benchmarks.scenarios.Citus;
import dev.workflowstream.benchmarks.scenarios.Crowds;
import dev.workflowstream.benchmarks.scenarios.Footprint;
import dev.workflowstream.benchmarks.scenarios.Lab;
import dev.workflowstream.benchmarks.scenarios.Live;
import dev.workflowstream.benchmarks.scenarios.OldChats;
import dev.workflowstream.benchmarks.scenarios.Protocol;
import dev.workflowstream.benchmarks.scenarios.Reads;
import dev.workflowstream.benchmarks.scenarios.Runs;
import dev.workflowstream.benchmarks.scenarios.Served;
import dev.workflowstream.benchmarks.scenarios.SseReplay;
import dev.workflowstream.benchmarks.scenarios.Tools;
import dev.workflowstream.benchmarks.scenarios.Watchers;
import dev.workflowstream.benchmarks.scenarios.Wide;
import dev.workflowstream.benchmarks.scenarios.Writes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.DefaultApplicationArguments;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.util.Assert;
import org.springframework.util.function.ThrowingConsumer;

/** The command behind the run script. Progress goes to standard error and the results to standard output. */
public final class Benchmark {

    private static final String USAGE = """
            Usage: verification/benchmarks/run [option...] [section or scenario...]

              --quick          a tenth of full size; without a scenario, only those marked *
              --scale=0.3      another fraction of full size
              --no-peers       workflow-stream alone, which needs neither Node nor Redis
              --answers=1,500  for chat: these numbers in place of the ladders, and without --sides only for ours
              --sides=ours     for chat: some of ours, sse, released, dbos, world and redis
              --released       the released version in place of this one, without the sections routes, events, tools and models
              --debian         a throw-away cluster of Debian's PostgreSQL in place of the embedded one
              --url=URL        or any server, by its JDBC URL; the run makes and drops databases there
              --no-build       run what was built last
              --publish        put the results of whole sections, at full size, into the docs
              -X..., -D...     for every JVM, such as -XX:StartFlightRecording=settings=profile,filename=target

            Sections and their scenarios, in the order in which they run. The soak and Citus run only if they are named.""";

    /** With any of these, the results are not those that the manual describes. */
    private static final List<String> VARIATIONS =
            List.of("quick", "scale", "no-peers", "answers", "sides", "released");

    private record Scenario(Section section, String name, boolean quick, String about, ThrowingConsumer<Lab> body) {}

    private static List<Scenario> scenarios(List<String> sides, List<Integer> answers) {
        return List.of(
                new Scenario(CHAT, "chat", false, "many answers at once", lab -> new Served(lab).run(sides, answers)),
                new Scenario(ROUTES, "chat-routes", false, "each use of a chat", lab -> new ChatRoutes(lab).run()),
                new Scenario(ROUTES, "old-chats", false, "moving them to rows", lab -> new OldChats(lab).move()),
                new Scenario(EVENTS, "watchers", false, "devices on a chat", lab -> new Watchers(lab).run()),
                new Scenario(TOOLS, "tool-calls", false, "what a call adds", lab -> new Tools(lab).calls()),
                new Scenario(TOOLS, "approvals", false, "100,000 that wait", lab -> new Tools(lab).approvals()),
                new Scenario(MODELS, "adapters", false, "beside the bare clients", lab -> new Adapters(lab).run()),
                new Scenario(READS, "replay-loose", true, "before compaction", lab -> new Reads(lab).loose()),
                new Scenario(READS, "replay", true, "large and small chunks", lab -> new Reads(lab).replay()),
                new Scenario(READS, "first-chunk", true, "resuming near the tail", lab -> new Reads(lab).firstChunk()),
                new Scenario(WRITES, "appends", true, "1 and 64 writers", lab -> new Writes(lab).appends()),
                new Scenario(
                        WRITES, "slow-commits", true, "1 ms before each flush", lab -> new Writes(lab).slowCommits()),
                new Scenario(WRITES, "batches", true, "batches and appendAsync", lab -> new Writes(lab).batches()),
                new Scenario(WRITES, "write-l", true, "30 KB chunks", lab -> new Writes(lab).large()),
                new Scenario(WRITES, "latency", true, "write to reader", lab -> new Live(lab).latency()),
                new Scenario(HTTP, "sse", true, "replay over HTTP", lab -> new SseReplay(lab).run()),
                new Scenario(
                        HTTP,
                        "fan-out",
                        false,
                        "10,000 followers of a stream",
                        lab -> new Crowds(lab).follow(Crowds.Stack.NETTY, 10_000)),
                new Scenario(
                        HTTP,
                        "followers",
                        false,
                        "10,000 on 1,000 streams",
                        lab -> new Crowds(lab).follow(Crowds.Stack.NETTY, 10)),
                new Scenario(
                        HTTP,
                        "followers-tomcat",
                        false,
                        "the same on Tomcat",
                        lab -> new Crowds(lab).follow(Crowds.Stack.TOMCAT, 10)),
                new Scenario(HTTP, "stalled", false, "1,000 clients stop reading", lab -> new Crowds(lab).stalled()),
                new Scenario(HTTP, "storm", false, "2,000 clients reconnect", lab -> new Crowds(lab).storm()),
                new Scenario(HTTP, "protocol", false, "Durable Streams", lab -> new Protocol(lab).run()),
                new Scenario(HTTP, "runs", false, "following a run", lab -> new Runs(lab).run()),
                new Scenario(FOOTPRINT, "disk", true, "bytes for each chunk", lab -> new Footprint(lab).disk()),
                new Scenario(FOOTPRINT, "heap", true, "long streams in 64 MB", lab -> new Footprint(lab).heap()),
                new Scenario(
                        FOOTPRINT, "many-streams", false, "1,000 and 1,000,000", lab -> new Wide(lab).manyStreams()),
                new Scenario(
                        FOOTPRINT, "old-snapshot", false, "appends behind one", lab -> new Wide(lab).oldSnapshot()),
                new Scenario(FOOTPRINT, "purge", false, "appends beside one", lab -> new Wide(lab).purge()),
                new Scenario(
                        CITUS,
                        "citus",
                        false,
                        "the chat load on 1 to 3 workers",
                        lab -> new Citus(lab, answers).run()));
    }

    private Benchmark() {}

    public static void main(String[] args) throws IOException {
        Locale.setDefault(Locale.ROOT);
        System.exit(run(new DefaultApplicationArguments(args)));
    }

    private static int run(ApplicationArguments args) throws IOException {
        boolean quick = args.containsOption("quick");
        boolean peers = !args.containsOption("no-peers");
        String scale = valueOf(args, "scale");
        String url = valueOf(args, "url");
        List<String> sides;
        List<Integer> answers;
        try {
            sides = listOf(args, "sides", name -> name);
            answers = listOf(args, "answers", Integer::valueOf);
            Assert.isTrue(answers.stream().allMatch(count -> count > 0), "Not above 0");
        } catch (IllegalArgumentException e) {
            return refuse(
                    "--sides and --answers need lists, such as --sides=ours,redis --answers=1,500: " + e.getMessage());
        }
        List<Scenario> all = scenarios(sides, answers);
        List<String> names = args.getNonOptionArgs();
        List<String> unknown = new ArrayList<>(names);
        all.forEach(each -> unknown.removeAll(List.of(each.name, each.section.id())));
        args.getOptionNames().stream()
                .filter(option -> !VARIATIONS.contains(option) && !option.matches("url|publish|help"))
                .forEach(unknown::add);
        if (!unknown.isEmpty() || args.containsOption("help")) {
            unknown.forEach(argument -> System.err.println("Unknown: " + argument));
            System.out.println(USAGE);
            all.forEach(each -> System.out.printf(
                    "%s %-10s %-17s %s%n", each.quick ? "*" : " ", each.section.id(), each.name, each.about));
            return unknown.isEmpty() ? 0 : 2;
        }
        List<Scenario> chosen = all.stream()
                .filter(each -> names.isEmpty()
                        ? each.section.inFullRun() && (each.quick || !quick)
                        : names.contains(each.name) || names.contains(each.section.id()))
                .filter(each -> !List.of(ROUTES, EVENTS, TOOLS, MODELS).contains(each.section)
                        || !args.containsOption("released"))
                .toList();
        boolean whole = VARIATIONS.stream().noneMatch(args::containsOption)
                && (names.isEmpty() || chosen.stream().allMatch(each -> names.contains(each.section.id())));
        if (scale != null && !scale.matches("(?=.*[1-9])\\d*\\.?\\d+")) {
            return refuse("--scale needs a number above 0, such as --scale=0.3");
        }
        if (url != null && !url.startsWith("jdbc:postgresql://")) {
            return refuse("--url needs a JDBC URL, such as --url=jdbc:postgresql://127.0.0.1/postgres?user=postgres");
        }
        if (args.containsOption("publish") && !whole) {
            return refuse("--publish needs whole sections, at full size and with the peers");
        }
        Options options = new Options(
                scale != null ? Double.parseDouble(scale) : quick ? 0.1 : 1,
                Duration.ofMillis(quick ? 50 : 250),
                Duration.ofMillis(quick ? 100 : 10_000),
                peers);

        Report report = new Report();
        boolean failed = false;
        try (Lab lab = new Lab(options, report, url)) {
            String setting = lab.describe() + (args.containsOption("released") ? " The released version." : "");
            for (Scenario scenario : chosen) {
                failed |= !run(scenario, lab, report);
            }
            System.out.println(report.write(setting));
            if (args.containsOption("publish") && !failed) {
                report.publish(
                        setting,
                        chosen.containsAll(all.stream()
                                .filter(each -> each.section.inFullRun())
                                .toList()));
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

    private static <T> List<T> listOf(ApplicationArguments args, String option, Function<String, T> parse) {
        String value = valueOf(args, option);
        return value == null
                ? List.of()
                : Stream.of(value.split("[, ]", -1)).map(parse).toList();
    }

    private static int refuse(String why) {
        System.err.println(why);
        return 2;
    }

    /** A scenario that fails becomes a row, and the others still run. */
    private static boolean run(Scenario scenario, Lab lab, Report report) {
        Timing.progress(scenario.name + ": " + scenario.about);
        report.enter(scenario.section);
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

package dev.workflowstream.benchmarks;

import dev.workflowstream.benchmarks.harness.Options;
import dev.workflowstream.benchmarks.harness.Report;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.scenarios.Chats;
import dev.workflowstream.benchmarks.scenarios.Citus;
import dev.workflowstream.benchmarks.scenarios.Followers;
import dev.workflowstream.benchmarks.scenarios.Footprint;
import dev.workflowstream.benchmarks.scenarios.Lab;
import dev.workflowstream.benchmarks.scenarios.Live;
import dev.workflowstream.benchmarks.scenarios.Overload;
import dev.workflowstream.benchmarks.scenarios.Reads;
import dev.workflowstream.benchmarks.scenarios.Served;
import dev.workflowstream.benchmarks.scenarios.SseReplay;
import dev.workflowstream.benchmarks.scenarios.Tools;
import dev.workflowstream.benchmarks.scenarios.Watchers;
import dev.workflowstream.benchmarks.scenarios.Writes;
import java.io.IOException;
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

              --quick          a tenth of full size
              --scale=0.3      another fraction of full size
              --no-peers       workflow-stream alone, which needs neither Node nor Redis
              --answers=1,500  for served, overload and citus: these numbers of answers
              --sides=A,B      for served: only these setups, such as chat-tomcat-300-1
              --debian         a throw-away cluster of Debian's PostgreSQL in place of the embedded one
              --url=URL        or any server, by its JDBC URL; the run makes and drops databases there
              --no-build       run what was built last
              --publish        put the results of whole sections, at full size, into the docs
              -X..., -D...     for every JVM, such as -XX:StartFlightRecording=settings=profile,filename=target

            Sections and their scenarios, in the order in which they run. Those marked * run only if they are named.""";

    /** With any of these, the results are not those that the manual describes. */
    private static final List<String> VARIATIONS = List.of("quick", "scale", "no-peers", "answers", "sides");

    /** The sections that have rows in the README. */
    private static final List<String> HEADLINE = List.of("served", "reads", "writes");

    private static final List<String> ONLY_IF_NAMED = List.of("overload", "citus");

    /** @param section the table that its rows go into */
    private record Scenario(String section, String name, ThrowingConsumer<Lab> body) {}

    private static List<Scenario> scenarios(List<String> sides, List<Integer> answers) {
        Served served = new Served(sides, answers);
        return List.of(
                new Scenario("served", "live-answers", served::run),
                new Scenario("overload", "cold-overloaded-and-steady", lab -> new Overload(lab, served).run()),
                new Scenario("reads", "replay", lab -> new Reads(lab).replay()),
                new Scenario("reads", "resume", lab -> new Reads(lab).resume()),
                new Scenario("writes", "appends", lab -> new Writes(lab).appends()),
                new Scenario("writes", "append-to-follower", lab -> new Live(lab).latency()),
                new Scenario("http", "sse-replay", lab -> new SseReplay(lab).run()),
                new Scenario("http", "followers-netty", lab -> new Followers(lab).onNetty()),
                new Scenario("http", "followers-tomcat", lab -> new Followers(lab).onTomcat()),
                new Scenario("footprint", "disk", lab -> new Footprint(lab).disk()),
                new Scenario("footprint", "small-heap", lab -> new Footprint(lab).heap()),
                new Scenario("chats", "chat-requests", lab -> new Chats(lab).run()),
                new Scenario("events", "devices", lab -> new Watchers(lab).run()),
                new Scenario("tools", "approvals", lab -> new Tools(lab).approvals()),
                new Scenario("tools", "tool-calls", lab -> new Tools(lab).calls()),
                new Scenario("citus", "citus-workers", lab -> new Citus(lab, answers).run()));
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
            return refuse("--sides and --answers need lists, such as --answers=1,500: " + e.getMessage());
        }
        List<Scenario> all = scenarios(sides, answers);
        List<String> names = args.getNonOptionArgs();
        List<String> unknown = new ArrayList<>(names);
        all.forEach(each -> unknown.removeAll(List.of(each.name, each.section)));
        args.getOptionNames().stream()
                .filter(option -> !VARIATIONS.contains(option) && !option.matches("url|publish|help"))
                .forEach(unknown::add);
        if (!unknown.isEmpty() || args.containsOption("help")) {
            unknown.forEach(argument -> System.err.println("Unknown: " + argument));
            System.out.println(USAGE);
            all.forEach(each -> System.out.printf(
                    "%s %-10s %s%n", ONLY_IF_NAMED.contains(each.section) ? "*" : " ", each.section, each.name));
            return unknown.isEmpty() ? 0 : 2;
        }
        List<Scenario> chosen = all.stream()
                .filter(each -> names.isEmpty()
                        ? !ONLY_IF_NAMED.contains(each.section)
                        : names.contains(each.name) || names.contains(each.section))
                .toList();
        boolean whole = VARIATIONS.stream().noneMatch(args::containsOption)
                && (names.isEmpty() || chosen.stream().allMatch(each -> names.contains(each.section)));
        if (scale != null && !scale.matches("(?=.*[1-9])\\d*\\.?\\d+")) {
            return refuse("--scale needs a number above 0, such as --scale=0.3");
        }
        if (url != null && !url.startsWith("jdbc:postgresql://")) {
            return refuse("--url needs a JDBC URL, such as --url=jdbc:postgresql://127.0.0.1/postgres?user=postgres");
        }
        if (args.containsOption("publish") && !whole) {
            return refuse("--publish needs whole sections, at full size and with the peers");
        }
        Options options = new Options(scale != null ? Double.parseDouble(scale) : quick ? 0.1 : 1, peers);

        Report report = new Report();
        boolean failed = false;
        try (Lab lab = new Lab(options, report, url)) {
            String setting = lab.describe();
            for (Scenario scenario : chosen) {
                failed |= !run(scenario, lab, report);
            }
            Timing.progress("Done");
            System.out.println(report.write(setting));
            if (args.containsOption("publish") && !failed) {
                List<String> sections = chosen.stream().map(Scenario::section).toList();
                report.publish(setting, sections, sections.containsAll(HEADLINE));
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
        Timing.progress(scenario.name);
        report.enter(scenario.section);
        try {
            scenario.body.accept(lab);
            return true;
        } catch (RuntimeException e) {
            LogFactory.getLog(Benchmark.class).error(scenario.name + " failed", e);
            report.row("Scenario `" + scenario.name + "`", "failed", "");
            return false;
        } finally {
            lab.endScenario();
        }
    }
}

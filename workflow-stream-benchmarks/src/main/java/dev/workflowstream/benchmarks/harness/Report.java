package dev.workflowstream.benchmarks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.util.Assert;

/** Collects rows, shows each as it arrives, and writes them as Markdown and as a chart. */
public final class Report {

    private static final String CHART = "performance.svg";
    private static final Pattern RESULTS = Pattern.compile("(?s)(?<=<!-- results -->\n).*(?=<!-- /results -->)");

    private final List<Row> rows = new ArrayList<>();

    public void figure(String work, Unit unit, double value) {
        add(Row.alone(work, unit.format(value), "", true));
    }

    public void atMost(String work, Unit unit, double value, double limit) {
        add(Row.alone(work, unit.format(value), "≤ " + unit.format(limit), value <= limit));
    }

    /** For work whose target is to get here at all. */
    public void finished(String work, Unit unit, double value) {
        add(Row.alone(work, unit.format(value), "finishes", true));
    }

    public void failed(String scenario) {
        add(Row.alone("Scenario `" + scenario + "`", "failed", "finishes", false));
    }

    void add(Row row) {
        rows.add(row);
        Timing.progress(row.markdown());
    }

    /** Returns the Markdown, and leaves it and the chart in {@code target/}. */
    public String write(String setting) throws IOException {
        List<Row> targets = rows.stream().filter(row -> !row.target().isEmpty()).toList();
        List<String> losses = rows.stream()
                .filter(row -> row.peer() && row.ratio() < 1)
                .map(row -> "- %s: %s, by %s".formatted(row.work(), row.other(), Row.times(1 / row.ratio())))
                .toList();
        String markdown = """
                %s

                %d of %d targets met.

                ![Ratios to the peers](%s)

                | Work | workflow-stream | Compared with | Its figure | Ratio | Target | Result |
                |---|--:|---|--:|--:|--:|---|
                %s

                ### Where a peer wins

                %s
                """.formatted(
                        setting,
                        targets.stream().filter(Row::met).count(),
                        targets.size(),
                        CHART,
                        rows.stream().map(Row::markdown).collect(Collectors.joining("\n")),
                        losses.isEmpty() ? "In none of these rows." : String.join("\n", losses));
        Files.writeString(Path.of("target/results.md"), markdown);
        writeChart(Path.of("target"));
        return markdown;
    }

    /** Replaces the results and the chart of the manual. */
    public void publish(String markdown) throws IOException {
        Path page = Path.of("../docs/performance.md");
        Matcher results = RESULTS.matcher(Files.readString(page));
        Assert.state(results.find(), "No results section in " + page);
        Files.writeString(page, results.replaceFirst(Matcher.quoteReplacement(markdown)));
        writeChart(Path.of("../docs"));
    }

    private void writeChart(Path directory) throws IOException {
        Files.writeString(
                directory.resolve(CHART),
                Chart.svg(rows.stream().filter(Row::peer).toList()));
    }
}

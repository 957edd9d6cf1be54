package dev.workflowstream.benchmarks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.Assert;

/** Collects each section's figures, shows them as they arrive, and writes them as Markdown and as a chart. */
public final class Report {

    private static final String CHART = "performance.svg";
    private static final String ROWS_HEAD = """
            | Work | workflow-stream | Compared with | Its figure | Ratio | Target | Result |
            |---|--:|---|--:|--:|--:|---|""";

    /** A table with columns of its own, then one of rows. Either may be empty. */
    private record Part(List<String> points, List<Row> rows) {}

    private final Map<Section, Part> parts = new EnumMap<>(Section.class);
    private Section section = Section.CHAT;

    /** What follows belongs to this section. */
    public void enter(Section section) {
        this.section = section;
    }

    private Part part() {
        return parts.computeIfAbsent(section, key -> new Part(new ArrayList<>(), new ArrayList<>()));
    }

    /** Adds a line to the section's own table. */
    public void point(List<String> columns, String... cells) {
        List<String> lines = part().points;
        if (lines.isEmpty()) {
            lines.add(Row.line(columns));
            lines.add("|---|" + "--:|".repeat(columns.size() - 1));
            Timing.progress(lines.get(0));
        }
        lines.add(Row.line(List.of(cells)));
        Timing.progress(Row.line(List.of(cells)));
    }

    public void figure(String work, Unit unit, double value) {
        add(Row.alone(work, unit.format(value), "", true));
    }

    public void atMost(String work, Unit unit, double value, double limit) {
        check(work, unit.format(value), "≤ " + unit.format(limit), value <= limit);
    }

    /** For work whose target is to get here at all. */
    public void finished(String work, Unit unit, double value) {
        check(work, unit.format(value), "finishes", true);
    }

    public void failed(String scenario) {
        check("Scenario `" + scenario + "`", "failed", "finishes", false);
    }

    public void check(String work, String figure, String target, boolean met) {
        add(Row.alone(work, figure, target, met));
    }

    void add(Row row) {
        part().rows.add(row);
        Timing.progress(row.markdown());
    }

    /** Returns the Markdown, and leaves it and the chart in {@code target/}. */
    public String write(String setting) throws IOException {
        List<Row> targets = rows().filter(row -> !row.target().isEmpty()).toList();
        StringBuilder markdown = new StringBuilder(setting + "\n\n");
        parts.forEach((key, part) -> markdown.append("## " + key.id() + "\n\n" + tables(part)));
        markdown.append("%d of %d targets met.\n"
                .formatted(targets.stream().filter(Row::met).count(), targets.size()));
        Files.writeString(Path.of("target/results.md"), markdown);
        writeChart(Path.of("target"));
        return markdown.toString();
    }

    /** Replaces the manual's tables of the sections that ran, and its chart if that is to be whole. */
    public void publish(String setting, boolean chart) throws IOException {
        Path page = Path.of("../docs/performance.md");
        String text = Files.readString(page);
        for (Map.Entry<Section, Part> part : parts.entrySet()) {
            String id = part.getKey().id();
            Matcher place = Pattern.compile("(?s)(?<=<!-- %s -->\n).*(?=<!-- /%s -->)".formatted(id, id))
                    .matcher(text);
            Assert.state(place.find(), "No place for " + id + " in " + page);
            text = place.replaceFirst(
                    Matcher.quoteReplacement(tables(part.getValue()) + "<sub>" + setting + "</sub>\n"));
        }
        Files.writeString(page, text);
        if (chart) {
            writeChart(Path.of("../docs"));
        }
    }

    private static String tables(Part part) {
        String points = part.points.isEmpty() ? "" : String.join("\n", part.points) + "\n\n";
        return part.rows.isEmpty()
                ? points
                : part.rows.stream()
                        .map(Row::markdown)
                        .collect(Collectors.joining("\n", points + ROWS_HEAD + "\n", "\n\n"));
    }

    private Stream<Row> rows() {
        return parts.values().stream().flatMap(part -> part.rows.stream());
    }

    private void writeChart(Path directory) throws IOException {
        Files.writeString(
                directory.resolve(CHART), Chart.svg(rows().filter(Row::peer).toList()));
    }
}

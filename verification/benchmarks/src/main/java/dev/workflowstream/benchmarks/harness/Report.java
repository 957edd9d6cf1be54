package dev.workflowstream.benchmarks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Collects each section's figures, shows them as they arrive, and writes them in full or for the docs. */
public final class Report {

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

    /** Adds a line to the section's own table, which only the sections for Citus and the chat's routes publish. */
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

    public void figure(Shown shown, String work, Unit unit, double value) {
        add(Row.alone(shown, work, unit.format(value), "", true));
    }

    public void atMost(Shown shown, String work, Unit unit, double value, double limit) {
        check(shown, work, unit.format(value), "≤ " + unit.format(limit), value <= limit);
    }

    /** For work whose target is to get here at all. */
    public void finished(String work, Unit unit, double value) {
        check(Shown.MANUAL, work, unit.format(value), "finishes", true);
    }

    public void failed(String scenario) {
        check(Shown.MANUAL, "Scenario `" + scenario + "`", "failed", "finishes", false);
    }

    public void check(Shown shown, String work, String figure, String target, boolean met) {
        add(Row.alone(shown, work, figure, target, met));
    }

    void add(Row row) {
        part().rows.add(row);
        Timing.progress(row.markdown());
    }

    /** Returns the Markdown, and leaves it and the chart in {@code target/}. */
    public String write(String setting) throws IOException {
        StringBuilder markdown = new StringBuilder(setting + "\n\n");
        parts.forEach((key, part) -> markdown.append("## " + key.id() + "\n\n" + tables(part)));
        markdown.append(Row.tally(rows()) + "\n");
        Files.writeString(Path.of("target/results.md"), markdown);
        Chart.write(rows(), Path.of("target"));
        return markdown.toString();
    }

    /**
     * Replaces the manual's tables of the sections that ran. After a whole run, also its chart and the README's table.
     */
    public void publish(String setting, boolean whole) throws IOException {
        Manual manual = new Manual(Path.of("../.."));
        for (Map.Entry<Section, Part> part : parts.entrySet()) {
            List<Row> rows = part.getValue().rows;
            String points = String.join("\n", part.getValue().points) + "\n\n";
            String tables = switch (part.getKey()) {
                case CITUS -> points;
                case ROUTES -> points + Manual.table(rows);
                default -> Manual.table(rows);
            };
            manual.section(part.getKey(), tables, rows, setting);
        }
        if (whole) {
            manual.overview(rows());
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

    private List<Row> rows() {
        return parts.values().stream().flatMap(part -> part.rows.stream()).toList();
    }
}

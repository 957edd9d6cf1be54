package dev.workflowstream.benchmarks.harness;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.springframework.util.Assert;

/** Collects the tables of one run. Each has a name, and its place in the docs is between two comments with that name. */
public final class Report {

    private static final String HEADLINE = "headline";
    private static final List<String> COLUMNS = List.of("Work", "workflow-stream", "Compared with");
    private static final List<Path> PAGES = List.of(Path.of("../../docs/performance.md"), Path.of("../../README.md"));

    /** The first line of each table has its columns. */
    private final Map<String, List<List<String>>> tables = new LinkedHashMap<>();

    private String section = "";

    /** The rows that follow go into the table of this name. */
    public void enter(String section) {
        this.section = section;
    }

    public void figure(String work, Unit unit, double value) {
        row(work, unit.format(value), "");
    }

    public void row(String work, String ours, String comparedWith) {
        line(section, COLUMNS, work, ours, comparedWith);
    }

    /** Adds a row to the README's table. */
    public void headline(String work, String ours, String comparedWith) {
        line(HEADLINE, COLUMNS, work, ours, comparedWith);
    }

    /** Adds a line to a table with columns of its own. A column that stays empty is left out. */
    public void line(String table, List<String> columns, String... cells) {
        Assert.isTrue(cells.length == columns.size(), () -> "Not a cell for each of " + columns);
        tables.computeIfAbsent(table, name -> new ArrayList<>(List.of(columns))).add(List.of(cells));
        Timing.progress(table + ": " + String.join(" | ", cells));
    }

    /** Returns every table as Markdown, and leaves that in {@code target/results.md}. */
    public String write(String setting) throws IOException {
        StringBuilder text = new StringBuilder(setting + "\n");
        tables.forEach((name, lines) -> text.append("\n## " + name + "\n\n" + markdown(lines)));
        Files.writeString(Path.of("target/results.md"), text);
        return text.toString();
    }

    /**
     * Replaces the tables of these sections in the docs. A scenario may add a row to another section's table, which is
     * then not whole. The headline draws on several sections, so it needs all of those.
     */
    public void publish(String setting, List<String> sections, boolean withHeadline) throws IOException {
        for (Map.Entry<String, List<List<String>>> table : tables.entrySet()) {
            if (table.getKey().equals(HEADLINE) ? withHeadline : sections.contains(table.getKey())) {
                replace(table.getKey(), markdown(table.getValue()) + "\n<sub>" + setting + "</sub>\n");
            }
        }
    }

    private static void replace(String name, String markdown) throws IOException {
        Pattern between = Pattern.compile("(?s)(?<=<!-- %s -->\n).*(?=<!-- /%s -->)".formatted(name, name));
        for (Path page : PAGES) {
            Matcher place = between.matcher(Files.readString(page));
            if (place.find()) {
                Files.writeString(page, place.replaceFirst(Matcher.quoteReplacement(markdown)));
                return;
            }
        }
        throw new IllegalStateException("No place for the table " + name + " in " + PAGES);
    }

    private static String markdown(List<List<String>> lines) {
        List<String> head = lines.get(0);
        List<Integer> used = IntStream.range(0, head.size())
                .filter(column -> lines.stream()
                        .skip(1)
                        .anyMatch(line -> !line.get(column).isEmpty()))
                .boxed()
                .toList();
        List<String> text = new ArrayList<>();
        lines.forEach(line -> text.add(used.stream().map(line::get).collect(joining(" | ", "| ", " |\n"))));
        text.add(
                1,
                used.stream()
                        .map(column -> column == 0 || head.get(column).equals(COLUMNS.get(2)) ? "---" : "--:")
                        .collect(joining("|", "|", "|\n")));
        return String.join("", text);
    }
}

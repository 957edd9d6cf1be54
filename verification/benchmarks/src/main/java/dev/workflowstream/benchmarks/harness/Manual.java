package dev.workflowstream.benchmarks.harness;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.util.Assert;

/** Writes the short form of the results into the docs: one line for each piece of work, with all of its sides. */
record Manual(Path root) {

    static String table(List<Row> rows) {
        return byWork(rows).stream()
                .filter(work -> work.stream().anyMatch(row -> row.shown() != Shown.IF_MISSED || !row.met()))
                .map(work -> figures(work) + " " + cell(work, Row::missed) + " |\n")
                .collect(joining(
                        "", "| Work | workflow-stream | Compared with | Missed target |\n|---|--:|---|---|\n", "\n"));
    }

    /** The rows are only counted. */
    void section(Section section, String table, List<Row> rows, String setting) throws IOException {
        String tally = Row.tally(rows).startsWith("0 of 0") ? "" : Row.tally(rows) + " ";
        replace("docs/performance.md", section.id(), table + "<sub>" + tally + setting + "</sub>\n");
    }

    /** What draws on every section. */
    void overview(List<Row> rows) throws IOException {
        String table = byWork(rows).stream()
                .filter(work -> work.get(0).shown() == Shown.README)
                .map(work -> figures(work) + "\n")
                .collect(joining("", "| Work | workflow-stream | Compared with |\n|---|--:|---|\n", "\n"));
        replace("README.md", "headline", table);
        Chart.write(rows, root.resolve("docs"));
    }

    private static Collection<List<Row>> byWork(List<Row> rows) {
        return rows.stream()
                .collect(groupingBy(Row::work, LinkedHashMap::new, toList()))
                .values();
    }

    private static String figures(List<Row> work) {
        return Row.line(List.of(work.get(0).work(), work.get(0).ours(), cell(work, Row::otherSide)));
    }

    private static String cell(List<Row> work, Function<Row, String> text) {
        return work.stream().map(text).filter(each -> !each.isEmpty()).collect(joining("; "));
    }

    private void replace(String file, String id, String markdown) throws IOException {
        Path page = root.resolve(file);
        Matcher place = Pattern.compile("(?s)(?<=<!-- %s -->\n).*(?=<!-- /%s -->)".formatted(id, id))
                .matcher(Files.readString(page));
        Assert.state(place.find(), "No place for " + id + " in " + page);
        Files.writeString(page, place.replaceFirst(Matcher.quoteReplacement(markdown)));
    }
}

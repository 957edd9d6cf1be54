package dev.workflowstream.benchmarks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.springframework.web.util.HtmlUtils;

/** Ratios as bars on a logarithmic axis, which start at 1× and point left where a peer wins. */
final class Chart {

    private static final int WIDTH = 1060;
    private static final int TOP = 64;
    private static final int LINE = 17;
    private static final int PARITY = 650;
    private static final int DECADE = 90;

    private Chart() {}

    /** Draws the rows that compare with a peer. */
    static void write(List<Row> rows, Path directory) throws IOException {
        Files.writeString(
                directory.resolve("performance.svg"),
                svg(rows.stream().filter(Row::peer).toList()));
    }

    private static String svg(List<Row> rows) {
        int bottom = TOP + LINE * rows.size();
        StringBuilder svg = new StringBuilder("""
                <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12">
                <rect width="100%%" height="100%%" fill="#fff"/>
                <text x="12" y="24" font-size="15" font-weight="bold">How many times better workflow-stream does \
                than each peer (log scale; a tick marks the target)</text>
                """.formatted(WIDTH, bottom + 12));
        for (double ratio : new double[] {0.1, 1, 10, 100, 1000}) {
            svg.append(line(x(ratio), TOP - 6, bottom, ratio == 1 ? "#555" : "#ddd"));
            svg.append(text(x(ratio), TOP - 12, "middle", Row.times(ratio)));
        }
        for (int i = 0; i < rows.size(); i++) {
            Row row = rows.get(i);
            int y = TOP + LINE * i;
            int end = x(row.ratio());
            if (i == 0 || !rows.get(i - 1).work().equals(row.work())) {
                svg.append(text(12, y + 11, "start", row.work()));
            }
            svg.append(text(PARITY - DECADE - 20, y + 11, "end", row.other()));
            svg.append("<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"12\" fill=\"%s\"/>\n"
                    .formatted(
                            Math.min(end, PARITY),
                            y + 1,
                            Math.abs(end - PARITY),
                            row.ratio() < 1 ? "#d9730d" : "#3273b8"));
            int label = Math.max(end, PARITY);
            if (row.targetRatio() > 0) {
                svg.append(line(x(row.targetRatio()), y - 1, y + 15, "#000"));
                label = Math.max(label, x(row.targetRatio()));
            }
            svg.append(text(label + 5, y + 11, "start", Row.times(row.ratio()) + (row.met() ? "" : ", missed")));
        }
        return svg.append("</svg>\n").toString();
    }

    private static int x(double ratio) {
        return PARITY + (int) (DECADE * Math.max(-1.1, Math.min(3.9, Math.log10(ratio))));
    }

    private static String line(int x, int from, int to, String colour) {
        return "<path d=\"M%d %dV%d\" stroke=\"%s\"/>\n".formatted(x, from, to, colour);
    }

    private static String text(int x, int y, String anchor, String text) {
        return "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n"
                .formatted(x, y, anchor, HtmlUtils.htmlEscape(text, "UTF-8"));
    }
}

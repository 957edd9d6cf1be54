package dev.workflowstream.benchmarks.harness;

import java.util.List;

/**
 * One line of the results.
 *
 * @param ratio how many times better workflow-stream did than the other side; 0 if there is none
 * @param targetRatio the least ratio that meets the target; 0 if there is none
 */
record Row(
        Shown shown,
        String work,
        String ours,
        String other,
        boolean peer,
        String theirs,
        double ratio,
        double targetRatio,
        String target,
        boolean met) {

    static Row ratio(
            Shown shown,
            String work,
            Unit unit,
            double ours,
            String other,
            boolean peer,
            double theirs,
            double target) {
        double ratio = unit.advantage(ours, theirs);
        String text = target == Comparison.NO_TARGET ? "" : "≥ " + times(target);
        boolean met = text.isEmpty() || ratio >= target;
        return new Row(shown, work, unit.format(ours), other, peer, unit.format(theirs), ratio, target, text, met);
    }

    static Row alone(Shown shown, String work, String ours, String target, boolean met) {
        return new Row(shown, work, ours, "", false, "", 0, 0, target, met);
    }

    static String times(double ratio) {
        return Unit.round(ratio) + "×";
    }

    String markdown() {
        String verdict = target.isEmpty() ? "" : met ? "met" : "**missed**";
        return line(List.of(work, ours, other, theirs, ratio > 0 ? times(ratio) : "", target, verdict));
    }

    /** Empty if there is none. */
    String otherSide() {
        return other.isEmpty() ? "" : other + ": " + (theirs.isEmpty() ? "no figure" : theirs);
    }

    /** The target, or empty unless it was missed. */
    String missed() {
        return met ? "" : "**" + (other.isEmpty() ? target : times(targetRatio) + " " + other) + "**";
    }

    static String tally(List<Row> rows) {
        List<Row> targets = rows.stream().filter(row -> !row.target.isEmpty()).toList();
        return "%d of %d targets met."
                .formatted(targets.stream().filter(Row::met).count(), targets.size());
    }

    static String line(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |";
    }
}

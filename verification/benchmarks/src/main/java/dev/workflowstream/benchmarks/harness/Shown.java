package dev.workflowstream.benchmarks.harness;

/** Where a row is published. The console shows every row. */
public enum Shown {
    /** Among the README's headline figures, and in the manual. */
    README,
    MANUAL,
    /** In the manual, but only if it misses a target. */
    IF_MISSED
}

package dev.workflowstream.benchmarks.harness;

import java.util.Locale;

/** A kind of work, which has its own part of the results and of the manual. */
public enum Section {
    CHAT,
    ROUTES,
    EVENTS,
    TOOLS,
    MODELS,
    READS,
    WRITES,
    HTTP,
    FOOTPRINT,
    SOAK,
    CITUS;

    public boolean inFullRun() {
        return this != SOAK && this != CITUS;
    }

    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }
}

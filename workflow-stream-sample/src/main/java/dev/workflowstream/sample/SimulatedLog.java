package dev.workflowstream.sample;

import java.util.SplittableRandom;

/** The large stream's text. A chunk depends only on its index, and no two are alike. */
final class SimulatedLog {

    private static final int CHUNK_BYTES = 30_180;
    private static final String[] VERBS = {
        "read", "parsed", "ranked", "fetched", "merged", "checked", "skipped", "rewrote", "indexed", "compared"
    };
    private static final String[] NOUNS = {
        "invoices", "pages", "tickets", "commits", "tables", "messages", "contracts", "images", "orders", "traces"
    };

    private SimulatedLog() {}

    static String chunk(long index) {
        SplittableRandom random = new SplittableRandom(index);
        StringBuilder text = new StringBuilder("step " + index + ":");
        while (text.length() < CHUNK_BYTES) {
            text.append(' ').append(VERBS[random.nextInt(VERBS.length)]);
            text.append(' ').append(random.nextInt(2, 10_000));
            text.append(' ').append(NOUNS[random.nextInt(NOUNS.length)]);
            text.append(" in job ")
                    .append(Integer.toHexString(random.nextInt()))
                    .append(';');
        }
        return text.substring(0, CHUNK_BYTES);
    }
}

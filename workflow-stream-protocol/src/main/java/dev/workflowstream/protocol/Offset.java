package dev.workflowstream.protocol;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The place before a chunk. It names the stream's id, and its era unless that is the first, so it never leads into
 * another history.
 */
record Offset(long streamId, long index, long era) {

    private static final int DIGITS = 16;
    private static final Pattern FORMAT = Pattern.compile("(\\d{16})_(\\d{16})(?:_([1-9]\\d{0,17}))?");

    static Offset tail(StreamInfo info) {
        return new Offset(info.id(), info.nextIndex(), info.era());
    }

    static Offset parse(String text) {
        Matcher parts = FORMAT.matcher(text);
        Refusal.unless(parts.matches(), "offset must be -1, now, or an offset that this server gave.");
        return new Offset(
                Long.parseLong(parts.group(1)),
                Long.parseLong(parts.group(2)),
                parts.group(3) == null ? StreamPosition.FIRST_ERA : Long.parseLong(parts.group(3)));
    }

    /** The texts sort as their offsets do. */
    String text() {
        return padded(streamId) + "_" + padded(index) + (era == StreamPosition.FIRST_ERA ? "" : "_" + era);
    }

    /** Every append and control event has an offset, and {@code String.format} is slow for that. */
    private static String padded(long number) {
        String digits = Long.toString(number);
        return "0".repeat(DIGITS - digits.length()) + digits;
    }
}

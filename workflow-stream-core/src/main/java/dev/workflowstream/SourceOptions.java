package dev.workflowstream;

import static java.util.Objects.requireNonNull;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;

/**
 * How a pipe reads an {@code InputStream} or a {@code Process}. Start from {@link #utf8()} or {@link #of}. Immutable:
 * each option returns new options.
 */
public final class SourceOptions {

    private final Charset charset;
    private final boolean replacesMalformedBytes;
    private final boolean leavesStdinOpen;

    private SourceOptions(Charset charset, boolean replacesMalformedBytes, boolean leavesStdinOpen) {
        this.charset = requireNonNull(charset, "charset");
        this.replacesMalformedBytes = replacesMalformedBytes;
        this.leavesStdinOpen = leavesStdinOpen;
    }

    /** What a pipe uses when it is given no options. */
    public static SourceOptions utf8() {
        return of(StandardCharsets.UTF_8);
    }

    /** The source's text is in this charset, and is stored as UTF-8. A binary stream gets its bytes as they are. */
    public static SourceOptions of(Charset charset) {
        return new SourceOptions(charset, false, false);
    }

    /** Bytes that are not valid in the charset become U+FFFD, and do not fail the stream. */
    public SourceOptions replacingMalformedBytes() {
        return new SourceOptions(charset, true, leavesStdinOpen);
    }

    /** The pipe does not close the process's standard input. The caller writes to it, and closes it. */
    public SourceOptions leavingStdinOpen() {
        return new SourceOptions(charset, replacesMalformedBytes, true);
    }

    /** See {@link #of}. */
    public Charset charset() {
        return charset;
    }

    /** See {@link #replacingMalformedBytes()}. */
    public boolean replacesMalformedBytes() {
        return replacesMalformedBytes;
    }

    /** See {@link #leavingStdinOpen()}. */
    public boolean leavesStdinOpen() {
        return leavesStdinOpen;
    }
}

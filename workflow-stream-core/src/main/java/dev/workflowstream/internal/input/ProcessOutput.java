package dev.workflowstream.internal.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.workflowstream.SourceOptions;
import dev.workflowstream.spi.Deadline;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * A process's standard output, which ends once the process has exited and its children have finished writing, and with
 * an error unless the exit code is 0. The thread that reads also empties standard error. One thread at a time reads,
 * and any thread may close.
 */
public final class ProcessOutput extends InputStream {

    private static final long SHORTEST_PAUSE_NANOS = 20_000;
    private static final long LONGEST_PAUSE_NANOS = 10_000_000;
    private static final int LAST_ERRORS = 2048;
    private static final Duration GRACE = Duration.ofSeconds(2);

    /** How long after the exit the process's own output can still be on its way. */
    private static final Duration LAST_WORDS = Duration.ofMillis(200);

    private final Process process;
    private final OutputPump pump;
    private ByteArrayInputStream taken = new ByteArrayInputStream(new byte[0]);
    private boolean heardAfterSilence;
    private byte[] lastErrors = new byte[0];

    /** Call this before anything slow, since what children write is lost if the process has exited already. */
    public ProcessOutput(Process process) {
        this.process = requireNonNull(process, "process");
        this.pump = new OutputPump(process);
        pump.hold();
    }

    /** Loads the classes that the first pipe needs, which would otherwise take longer than a short script runs. */
    public static void preload() {
        var unused = List.of(OutputPump.class, SourceOptions.utf8());
    }

    /** Gives the output to a pipe. If that throws, the process is left as it was. */
    public <T> T into(Function<InputStream, T> pipe, SourceOptions options) {
        T piped;
        try {
            piped = pipe.apply(this);
        } catch (RuntimeException | Error e) {
            pump.interrupt();
            throw e;
        }
        pump.begin();
        if (!options.leavesStdinOpen()) {
            try {
                process.getOutputStream().close();
            } catch (IOException unread) {
                // The process wants no more input, and its exit code will say whether that is a failure.
            }
        }
        return piped;
    }

    @Override
    public int available() {
        return taken.available() + pump.available();
    }

    @Override
    public int read() throws IOException {
        return fill() ? taken.read() : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        return fill() ? taken.read(target, offset, length) : -1;
    }

    private boolean fill() throws IOException {
        long pause = SHORTEST_PAUSE_NANOS;
        long silence = 0; // A sum of pauses, so that a JVM which stood still does not take that for silence.
        while (taken.available() == 0) {
            boolean exited = !process.isAlive(); // These two first, so that all that was written is seen below.
            boolean closed = pump.hasEnded();
            boolean hadErrors = takeErrors();
            if (exited && closed && !hadErrors && pump.available() == 0) {
                return end(false);
            }
            if (silence > GRACE.toNanos()) {
                return end(!closed && (heardAfterSilence || pump.sawLateOutput()));
            }
            pause = hadErrors ? SHORTEST_PAUSE_NANOS : Math.min(2 * pause, LONGEST_PAUSE_NANOS);
            silence += exited ? pause : 0;
            taken = new ByteArrayInputStream(pump.take(pause));
        }
        heardAfterSilence |= silence > LAST_WORDS.toNanos();
        return true;
    }

    private boolean takeErrors() throws IOException {
        InputStream errors = process.getErrorStream();
        byte[] more = errors.readNBytes(errors.available());
        if (more.length > 0) {
            byte[] all = Arrays.copyOf(lastErrors, lastErrors.length + more.length);
            System.arraycopy(more, 0, all, lastErrors.length, more.length);
            lastErrors = Arrays.copyOfRange(all, Math.max(0, all.length - LAST_ERRORS), all.length);
        }
        return more.length > 0;
    }

    /** A child that only holds the output is taken for a daemon. One that was writing may have more to write. */
    private boolean end(boolean childWasWriting) throws IOException {
        if (process.exitValue() != 0) {
            // The message is logged, so the process's text must not start a line.
            String errors = new String(lastErrors, UTF_8)
                    .replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]+", " ")
                    .strip();
            throw new IOException(
                    "The process exited with code " + process.exitValue() + (errors.isEmpty() ? "" : ": " + errors));
        }
        if (childWasWriting) {
            throw new IOException("The process has exited, and a child that was still writing went silent without"
                    + " closing the output. Make the process wait for that child, or redirect the child's output");
        }
        return false;
    }

    /** Asks a process that still runs to stop, along with its descendants, and kills those that do not. */
    @Override
    public void close() {
        if (process.isAlive()) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.toHandle().destroy(); // Its pipes stay open, so that its last words do not kill it.
            descendants.forEach(ProcessHandle::destroy);
            awaitExit(descendants);
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
        pump.interrupt();
        process.destroyForcibly(); // Also closes its pipes.
    }

    private void awaitExit(List<ProcessHandle> descendants) {
        Deadline.after(GRACE)
                .await(() -> !process.isAlive() && descendants.stream().noneMatch(ProcessHandle::isAlive));
    }
}

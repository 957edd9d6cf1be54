package dev.workflowstream.internal.producing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.spi.Deadline;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * A process's standard output, which ends when the process does, and with an error unless its exit code is 0. It polls,
 * because nothing can end a blocked read of a pipe that a daemon has inherited; the same thread empties standard error.
 * One thread at a time reads, and any thread may close.
 */
final class ProcessOutput extends InputStream {

    private static final long SHORTEST_PAUSE_NANOS = 20_000;
    private static final long LONGEST_PAUSE_NANOS = 10_000_000;
    private static final int LAST_ERRORS = 2048;
    private static final Duration GRACE = Duration.ofSeconds(2);

    private final Process process;
    private byte[] lastErrors = new byte[0];

    ProcessOutput(Process process) {
        this.process = process;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        for (long pause = SHORTEST_PAUSE_NANOS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
            boolean exited = !process.isAlive(); // First, so that all it wrote is seen below.
            boolean hadErrors = takeErrors();
            int available = process.getInputStream().available();
            if (available > 0) {
                return process.getInputStream().read(target, offset, Math.min(length, available));
            }
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("Interrupted while waiting for the process");
            }
            if (hadErrors) {
                pause = SHORTEST_PAUSE_NANOS;
            } else if (exited) {
                return end();
            } else {
                LockSupport.parkNanos(pause);
            }
        }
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

    private int end() throws IOException {
        if (process.exitValue() == 0) {
            return -1;
        }
        // The message is logged, so the process's text must not start a line.
        String errors = new String(lastErrors, UTF_8)
                .replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]+", " ")
                .strip();
        throw new IOException(
                "The process exited with code " + process.exitValue() + (errors.isEmpty() ? "" : ": " + errors));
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
        process.destroyForcibly(); // Also closes its pipes.
    }

    private void awaitExit(List<ProcessHandle> descendants) {
        Deadline.after(GRACE)
                .await(() -> !process.isAlive() && descendants.stream().noneMatch(ProcessHandle::isAlive));
    }
}

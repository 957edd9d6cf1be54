package dev.workflowstream.internal.input;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Reads a process's standard output to its real end, for one other thread to take.
 *
 * <p>On Unix the JDK closes the pipe as soon as the process exits, though its children may still be writing. It needs
 * the stream's monitor for that, so this thread holds the monitor throughout. It belongs to no pool of the node, because
 * nothing can end its read while a daemon keeps the pipe open.
 */
final class OutputPump extends Thread {

    private static final long LONGEST_START_MILLIS = 100;

    private final Process process;
    private final CountDownLatch holding = new CountDownLatch(1);
    private final CountDownLatch begun = new CountDownLatch(1);
    private final BlockingQueue<byte[]> reads = new ArrayBlockingQueue<>(1);
    private volatile boolean lateOutput;
    private volatile boolean ended;
    private volatile @Nullable Throwable failure;

    OutputPump(Process process) {
        super("workflow-stream-process");
        setDaemon(true);
        this.process = process;
    }

    /**
     * Starts, and lets this thread take the monitor before the caller does anything else. JDK 17 notes an exit under the
     * process's monitor, so holding that one meanwhile keeps it from closing the pipe first.
     */
    void hold() {
        synchronized (process) {
            start();
            try {
                var unused = holding.await(LONGEST_START_MILLIS, MILLISECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Until this call it only holds the pipe open, and an interrupt leaves the output unread. */
    void begin() {
        begun.countDown();
    }

    @Override
    public void run() {
        try {
            InputStream output = process.getInputStream();
            synchronized (output) {
                holding.countDown();
                begun.await();
                pump(output);
            }
            ended = true;
        } catch (IOException | InterruptedException | RuntimeException | Error e) {
            failure = e;
        }
    }

    private void pump(InputStream output) throws IOException, InterruptedException {
        byte[] buffer = new byte[ByteCutter.LARGEST];
        while (true) {
            boolean ownOutputIsOver = !process.isAlive() && output.available() == 0;
            int length = output.read(buffer);
            if (length < 0) {
                return;
            }
            if (ownOutputIsOver) {
                lateOutput = true;
            }
            reads.put(Arrays.copyOf(buffer, length));
        }
    }

    /** The next bytes, or none if none come in this time. */
    byte[] take(long nanos) throws IOException {
        Throwable failed = failure;
        try {
            byte[] read = reads.poll(nanos, NANOSECONDS);
            if (read == null && failed != null) {
                throw new IOException("The process's output could not be read: " + failed, failed);
            }
            return read == null ? new byte[0] : read;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for the process");
        }
    }

    int available() {
        byte[] read = reads.peek();
        return read == null ? 0 : read.length;
    }

    /** Whether every writer has closed the output. Some of it may still be {@link #available}. */
    boolean hasEnded() {
        return ended;
    }

    /** Whether something is known to have been written after the process exited. */
    boolean sawLateOutput() {
        return lateOutput;
    }
}

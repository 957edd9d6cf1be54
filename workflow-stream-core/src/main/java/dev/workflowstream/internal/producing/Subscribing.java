package dev.workflowstream.internal.producing;

import dev.workflowstream.spi.Deadline;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Schedulers;

/**
 * Keeps a pipe's caller until another thread has subscribed to the source, so that a hot source which the caller goes
 * on to feed loses nothing. That thread is waited for however late it is. Only a source that itself holds the thread
 * up, by waiting or by working for long, lets the caller go sooner.
 */
final class Subscribing {
    private static final long LOOK_NANOS = 1_000_000;
    private static final int LOOKS_AT_A_WAITING_SOURCE = 50;
    private static final Duration LONGEST_WORK = Duration.ofSeconds(2);

    private final Thread caller = Thread.currentThread();
    private volatile @Nullable Thread subscriber;
    private volatile boolean done;

    /** The calling thread is about to enter the source's code. */
    void begin() {
        subscriber = Thread.currentThread();
    }

    /** The source has its subscriber. */
    void end() {
        if (!done) {
            done = true;
            LockSupport.unpark(caller);
        }
    }

    /** It counts looks and not time, so that a pause of the whole process is held against nobody. */
    void await() {
        boolean eventLoop = Schedulers.isInNonBlockingThread();
        boolean interrupted = Thread.interrupted();
        long looksLeft = LONGEST_WORK.toNanos() / LOOK_NANOS;
        for (int waits = 0; !done && waits < LOOKS_AT_A_WAITING_SOURCE && looksLeft > 0; ) {
            pause(eventLoop);
            Thread thread = subscriber;
            if (thread != null && !done) {
                boolean asleep =
                        thread.getState() == Thread.State.WAITING || thread.getState() == Thread.State.TIMED_WAITING;
                waits = asleep && eventLoop ? LOOKS_AT_A_WAITING_SOURCE : asleep || isInNative(thread) ? waits + 1 : 0;
                looksLeft--;
            }
            interrupted |= Thread.interrupted();
        }
        if (interrupted) {
            caller.interrupt();
        }
    }

    /** An event loop must not sleep, and the other thread usually needs only microseconds. */
    private void pause(boolean eventLoop) {
        Deadline next = Deadline.after(Duration.ofNanos(LOOK_NANOS));
        while (!done && !next.passed()) {
            if (eventLoop) {
                Thread.onSpinWait();
            } else {
                LockSupport.parkNanos(next.nanosLeft());
            }
        }
    }

    /** As in the read of a socket, where a thread still counts as runnable. */
    private static boolean isInNative(Thread thread) {
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId());
        return info != null && info.isInNative();
    }
}

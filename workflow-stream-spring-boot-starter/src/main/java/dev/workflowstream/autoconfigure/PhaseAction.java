package dev.workflowstream.autoconfigure;

import org.springframework.context.SmartLifecycle;

/** Something to do in one phase of the app's start, and of its shutdown. */
final class PhaseAction implements SmartLifecycle {

    private final int phase;
    private final Runnable onStart;
    private final Runnable onStop;
    private volatile boolean running;

    PhaseAction(int phase, Runnable onStart, Runnable onStop) {
        this.phase = phase;
        this.onStart = onStart;
        this.onStop = onStop;
    }

    @Override
    public void start() {
        running = true;
        onStart.run();
    }

    @Override
    public void stop() {
        running = false;
        onStop.run();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** A test context that is put aside for later is not shutting down. */
    @Override
    public boolean isPauseable() {
        return false;
    }

    @Override
    public int getPhase() {
        return phase;
    }
}

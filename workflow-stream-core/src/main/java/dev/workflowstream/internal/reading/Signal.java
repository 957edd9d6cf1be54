package dev.workflowstream.internal.reading;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Wakes one reader, and remembers a wake-up that came before the reader waited. Any thread may call. */
final class Signal {

    @SuppressWarnings("UnnecessaryLambda") // It is compared by identity.
    private static final Runnable EARLY = () -> {};

    private final AtomicReference<@Nullable Runnable> state = new AtomicReference<>();

    @SuppressWarnings("ReferenceEquality")
    void raise() {
        Runnable waiting = state.getAndUpdate(now -> now == null || now == EARLY ? EARLY : null);
        if (waiting != null) {
            waiting.run();
        }
    }

    /** The action runs on the thread that raises the signal, so it must not block. */
    @SuppressWarnings("ReferenceEquality")
    void onRaise(Runnable action) {
        if (state.getAndUpdate(now -> now == EARLY ? null : action) == EARLY) {
            action.run();
        }
    }
}

package dev.workflowstream.internal.reading;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.workflowstream.StreamException;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.internal.support.Futures;
import dev.workflowstream.spi.Deadline;
import java.time.Duration;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Feed} for a thread that may block. One thread at a time reads, and only it touches {@code peeked}. Any
 * thread may close, after which the feed says how the reading ends.
 */
@SuppressWarnings("IterableAndIterator") // A cursor is one pass by contract.
abstract class Cursor<T> implements Iterable<T>, Iterator<T>, AutoCloseable {

    private final Feed<T> feed;
    private final Semaphore raised = new Semaphore(0);
    private @Nullable T peeked;
    private volatile boolean closed;

    /** Waits for the first page, so that the start and the stream are fixed as of this call. */
    Cursor(Feed<T> feed) {
        this.feed = feed;
        try {
            while (feed.peek() == null && !feed.isOpened()) {
                awaitSignal(Deadline.after(Futures.FOR_EVER));
            }
        } catch (StreamException e) {
            if (!feed.isOpened() || e instanceof StreamUnavailableException) {
                throw Futures.rethrown(e);
            }
            // How the stream ended is for iteration to say, and the feed will say it again.
        }
    }

    @Override
    public boolean hasNext() {
        if (peeked == null || closed) {
            peeked = peek(Futures.FOR_EVER);
        }
        return peeked != null;
    }

    @Override
    public T next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return take();
    }

    final Optional<T> nextWithin(Duration timeout) {
        peeked = peek(timeout);
        return peeked == null ? Optional.empty() : Optional.of(take());
    }

    private T take() {
        T item = requireNonNull(peeked);
        peeked = null;
        feed.advance();
        return item;
    }

    private @Nullable T peek(Duration timeout) {
        try {
            T item = feed.peek();
            if (item == null) {
                Deadline deadline = Deadline.after(timeout);
                while (item == null && !feed.finished() && awaitSignal(deadline)) {
                    item = feed.peek();
                }
            }
            return item;
        } catch (StreamException e) {
            throw Futures.rethrown(e);
        }
    }

    private boolean awaitSignal(Deadline deadline) {
        // A wait that timed out leaves its action behind, so all waits share the permits and none is spent on nobody.
        feed.signal().onRaise(raised::release);
        try {
            return raised.tryAcquire(deadline.nanosLeft(), NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw feed.interrupt();
        }
    }

    @Override
    public Iterator<T> iterator() {
        return this;
    }

    public Stream<T> stream() {
        return StreamSupport.stream(
                        Spliterators.spliteratorUnknownSize(this, Spliterator.ORDERED | Spliterator.NONNULL), false)
                .onClose(this::close);
    }

    @Override
    public void close() {
        feed.close();
        closed = true;
    }
}

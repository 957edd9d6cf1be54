package dev.workflowstream.internal.http;

import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A response on non-blocking Servlet output. Spring MVC sees the request end as usual, so open-in-view lets go of its
 * connection, and there is no later dispatch for a security filter to deny.
 *
 * <p>The container recycles a response once it has told us that it is over. The lock makes that wait for a write that
 * is under way, and none starts afterwards.
 */
final class ServletTransport implements Transport, WriteListener, AsyncListener {

    private final DirectResponse direct;
    private final ServletOutputStream out;
    private final AsyncContext async;
    private final Delivery delivery;
    private final ReentrantLock lock = new ReentrantLock();
    private final AtomicBoolean started = new AtomicBoolean();
    private boolean over;

    ServletTransport(
            DeliveryRegistry deliveries, CompletableFuture<Plan> plan, AsyncContext async, DirectResponse direct)
            throws IOException {
        this.direct = direct;
        this.out = direct.response().getOutputStream();
        this.async = async;
        this.delivery = new Delivery(deliveries, plan, this, false);
    }

    /** Delivery starts when the container's thread has left the filters. */
    void listen() {
        async.setTimeout(0);
        async.addListener(this);
        out.setWriteListener(this);
    }

    @Override
    public void head(Reply reply) {
        lock.lock();
        try {
            if (!over) {
                direct.setHead(reply);
            }
        } finally {
            lock.unlock();
        }
    }

    @Override
    public boolean isReady() throws IOException {
        return whileOpen(out::isReady);
    }

    /**
     * A slice that fits Tomcat's 8 KB buffer and is flushed at once costs one system call and no trip through its
     * poller.
     */
    @Override
    public int sliceSize() {
        return 7_800;
    }

    /** The array of a non-blocking write is the container's until it is ready again. Jetty sends straight from it. */
    @Override
    public void write(Frames frames) throws IOException {
        boolean returned = false;
        try {
            returned = whileOpen(() -> {
                out.write(frames.array(), 0, frames.size());
                boolean ready = out.isReady();
                if (ready) {
                    out.flush();
                }
                return ready;
            });
        } finally {
            if (!returned) {
                frames.abandonArray();
            }
        }
    }

    @Override
    public void flush() throws IOException {
        whileOpen(() -> {
            out.flush();
            return true;
        });
    }

    @Override
    public void complete() {
        end(false);
    }

    @Override
    public void abort() {
        end(true);
    }

    @Override
    public void onWritePossible() {
        if (started.compareAndSet(false, true)) {
            delivery.start();
        } else {
            delivery.pump();
        }
    }

    @Override
    public void onError(Throwable error) {
        // Even if it was completed before: an error undoes that, and the container would go on to its error page.
        if (markOver() && !started.get() && !(error instanceof IOException)) {
            direct.failedInFilters();
        }
        completeAsync();
        delivery.disconnect();
    }

    @Override
    public void onError(AsyncEvent event) {
        onError(event.getThrowable());
    }

    @Override
    public void onTimeout(AsyncEvent event) {
        abort();
        delivery.disconnect();
    }

    @Override
    public void onComplete(AsyncEvent event) {
        markOver();
        delivery.disconnect();
    }

    @Override
    public void onStartAsync(AsyncEvent event) {}

    /** A dropped response is completed too, or a graceful shutdown would count it as open. */
    private void end(boolean drop) {
        lock.lock();
        try {
            if (markOver()) {
                if (drop) {
                    ServletConnections.drop(direct.response());
                }
                completeAsync();
            }
        } finally {
            lock.unlock();
        }
    }

    private void completeAsync() {
        try {
            async.complete();
        } catch (IllegalStateException e) {
            // The container has met an error at the same moment, and ends the response itself.
        }
    }

    /** Returns whether it was open. */
    private boolean markOver() {
        lock.lock();
        try {
            boolean wasOpen = !over;
            over = true;
            return wasOpen;
        } finally {
            lock.unlock();
        }
    }

    private boolean whileOpen(Output output) throws IOException {
        lock.lock();
        try {
            if (over) {
                throw new IOException("The response is over");
            }
            return output.run();
        } finally {
            lock.unlock();
        }
    }

    @FunctionalInterface
    private interface Output {
        boolean run() throws IOException;
    }
}

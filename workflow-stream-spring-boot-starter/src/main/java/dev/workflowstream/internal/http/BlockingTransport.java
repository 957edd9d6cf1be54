package dev.workflowstream.internal.http;

import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * A response on the request's own thread, for a request that cannot go asynchronous. The delivery only queues tasks, so
 * no other thread touches the response or waits for its client, and one slice at a time is queued.
 */
final class BlockingTransport implements Transport {

    @FunctionalInterface
    private interface Task {
        void run() throws IOException;
    }

    private final DirectResponse direct;
    private final Delivery delivery;
    private final BlockingQueue<Task> tasks = new LinkedBlockingQueue<>();
    private volatile boolean ready = true;
    private boolean over;

    BlockingTransport(
            DeliveryRegistry deliveries, CompletableFuture<Plan> plan, DirectResponse direct, boolean headOnly) {
        this.direct = direct;
        this.delivery = new Delivery(deliveries, plan, this, headOnly);
    }

    /** Returns when the response is over. */
    void run() {
        delivery.start();
        try {
            while (!over) {
                tasks.take().run();
            }
        } catch (IOException clientHasGone) {
            drop();
        } catch (InterruptedException e) {
            drop();
            Thread.currentThread().interrupt();
        } finally {
            delivery.disconnect();
        }
    }

    @Override
    public void head(Reply reply) {
        tasks.add(() -> direct.setHead(reply));
    }

    @Override
    public boolean isReady() {
        return ready;
    }

    @Override
    public int sliceSize() {
        return 32 * 1024;
    }

    @Override
    public void write(Frames frames) {
        byte[] slice = Arrays.copyOf(frames.array(), frames.size());
        ready = false;
        tasks.add(() -> {
            direct.response().getOutputStream().write(slice);
            ready = true;
            delivery.pump();
        });
    }

    @Override
    public void flush() {
        tasks.add(() -> direct.response().getOutputStream().flush());
    }

    @Override
    public void complete() {
        tasks.add(() -> over = true);
    }

    @Override
    public void abort() {
        tasks.add(this::drop);
    }

    private void drop() {
        over = true;
        ServletConnections.drop(direct.response());
    }
}

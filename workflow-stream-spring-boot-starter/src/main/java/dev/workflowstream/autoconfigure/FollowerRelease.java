package dev.workflowstream.autoconfigure;

import dev.workflowstream.internal.node.Node;
import org.springframework.context.SmartLifecycle;

/** Sends followers away first thing at shutdown, so that neither the web server nor an executor waits for them. */
final class FollowerRelease implements SmartLifecycle {

    private final Node node;
    private volatile boolean running;

    FollowerRelease(Node node) {
        this.node = node;
    }

    @Override
    public void start() {
        running = true;
        node.reader().allowFollowers(true);
    }

    @Override
    public void stop() {
        running = false;
        node.reader().allowFollowers(false);
    }

    @Override
    public boolean isRunning() {
        return running;
    }
}

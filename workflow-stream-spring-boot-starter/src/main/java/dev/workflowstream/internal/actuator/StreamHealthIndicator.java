package dev.workflowstream.internal.actuator;

import dev.workflowstream.spi.StreamNode;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Shows whether a node is pushed to or polls. It is up either way, since a node that polls delivers everything and
 * restarting it would not help. Whether the database answers is for Boot's own {@code db} contributor to say.
 */
public final class StreamHealthIndicator implements HealthIndicator {

    private final StreamNode node;

    public StreamHealthIndicator(StreamNode node) {
        this.node = node;
    }

    @Override
    public Health health() {
        return Health.up()
                .withDetail("delivery", node.isPushed() ? "push" : "polling")
                .withDetail("schema", node.schema())
                .build();
    }
}

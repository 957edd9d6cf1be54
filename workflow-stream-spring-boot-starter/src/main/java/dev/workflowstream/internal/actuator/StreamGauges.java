package dev.workflowstream.internal.actuator;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.workflowstream.internal.http.DeliveryRegistry;
import dev.workflowstream.internal.notifications.HintListener;
import dev.workflowstream.spi.MemoryBudget;
import dev.workflowstream.spi.StreamNode;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a node holds at the moment. Each value is computed when it is read, so none costs a reader or writer anything.
 */
public final class StreamGauges implements MeterBinder {

    private final StreamNode node;
    private final HintListener listener;
    private final @Nullable DeliveryRegistry deliveries;
    private final List<MemoryBudget.Named> budgets;

    /** {@code deliveries} is null in an app without a web stack. */
    public StreamGauges(
            StreamNode node,
            HintListener listener,
            @Nullable DeliveryRegistry deliveries,
            List<MemoryBudget.Named> budgets) {
        this.budgets = budgets;
        this.node = node;
        this.listener = listener;
        this.deliveries = deliveries;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        StreamNode.Status status = node.status();
        gauge("followers", "Open followers", status::followers).register(registry);
        gauge("followers.lag", "Chunks that the slowest follower is behind", status::largestLag)
                .register(registry);
        gauge("producers", "Open producers and pipes", status::producers).register(registry);
        if (node.settings().getCompaction().isEnabled()) { // Only a node that compacts counts them.
            gauge("compaction.backlog", "Streams that are due for compaction", status::compactionBacklog)
                    .register(registry);
        }
        for (StreamNode.Status.Memory use : StreamNode.Status.Memory.values()) {
            memory(use.name().toLowerCase(Locale.ROOT), () -> status.bytesHeld(use))
                    .register(registry);
        }
        for (MemoryBudget.Named use : budgets) {
            memory(use.name(), use.budget()::used).register(registry);
        }
        TimeGauge.builder(
                        "workflow.stream.pipes.delay", () -> status.pipeDelay().toMillis(), MILLISECONDS)
                .description("How long a pipe gathers chunks for one commit")
                .register(registry);
        gauge("listener.connected", "1 while notifications arrive, 0 while polling", () -> node.isPushed() ? 1 : 0)
                .register(registry);
        FunctionCounter.builder("workflow.stream.listener.reconnects", listener, HintListener::reconnects)
                .description("Times that the listening connection was replaced")
                .register(registry);
        if (deliveries != null) {
            gauge("responses", "Open HTTP responses", deliveries::count).register(registry);
        }
    }

    private static Gauge.Builder<?> memory(String use, Supplier<Number> bytes) {
        return gauge("memory", "Bytes held against one of the memory budgets", bytes)
                .baseUnit(BaseUnits.BYTES)
                .tag("use", use);
    }

    private static Gauge.Builder<?> gauge(String name, String description, Supplier<Number> value) {
        return Gauge.builder("workflow.stream." + name, value).description(description);
    }
}

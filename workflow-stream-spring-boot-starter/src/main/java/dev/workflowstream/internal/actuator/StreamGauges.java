package dev.workflowstream.internal.actuator;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.workflowstream.internal.http.Deliveries;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.internal.notifications.HintListener;
import dev.workflowstream.internal.reading.Reader;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a node holds at the moment. Each value is computed when it is read, so none costs a reader or writer anything. */
public final class StreamGauges implements MeterBinder {

    private final Node node;
    private final HintListener listener;
    private final @Nullable Deliveries deliveries;

    /** {@code deliveries} is null in an app without a web stack. */
    public StreamGauges(Node node, HintListener listener, @Nullable Deliveries deliveries) {
        this.node = node;
        this.listener = listener;
        this.deliveries = deliveries;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Reader reader = node.reader();
        gauge("followers", "Open followers", reader::followers).register(registry);
        gauge("followers.lag", "Chunks that the slowest follower is behind", reader::largestLag)
                .register(registry);
        gauge("producers", "Open producers and pipes", node.producers()::count).register(registry);
        if (node.context().settings().getCompaction().isEnabled()) { // Only a node that compacts counts them.
            gauge("compaction.backlog", "Streams that are due for compaction", node::compactionBacklog)
                    .register(registry);
        }
        memory("pages", reader::pageBytes).register(registry);
        memory("tails", reader::tailBytes).register(registry);
        memory("producers", node.producers()::bytesHeld).register(registry);
        TimeGauge.builder(
                        "workflow.stream.pipes.delay",
                        () -> node.producers().pacing().toMillis(),
                        MILLISECONDS)
                .description("How long a pipe gathers chunks for one commit")
                .register(registry);
        memory("appends", node::queuedBytes).register(registry);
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

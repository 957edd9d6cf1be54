package dev.workflowstream.internal.actuator;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.workflowstream.spi.Measurements;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Records a node's work in Micrometer. It needs no registry to exist, so the node does not depend on one, and it
 * records nothing until it is bound. Any thread may call.
 */
public final class StreamTimers implements Measurements, MeterBinder {

    private static final List<String> DEADLINES = List.of("append", "page", "creation", "idle", "slow-client");

    private final List<Meters> bound = new CopyOnWriteArrayList<>();

    private record Meters(
            MeterRegistry registry, Timer append, DistributionSummary group, Timer page, Timer firstChunk) {}

    @Override
    public void bindTo(MeterRegistry registry) {
        // A counter that first appears with the value 1 shows no increase, so an alert would miss it.
        DEADLINES.forEach(deadline -> missed(registry, deadline));
        bound.add(new Meters(
                registry,
                timer(registry, "append", "Time from the call of a write to its commit"),
                DistributionSummary.builder("workflow.stream.group.size")
                        .description("Writes that shared one commit")
                        .register(registry),
                timer(registry, "page", "Time to fetch a page, waits included"),
                timer(registry, "first.chunk", "Time to the first chunk of a reader that had history to read")));
    }

    @Override
    public void append(long nanos) {
        bound.forEach(meters -> meters.append().record(nanos, NANOSECONDS));
    }

    @Override
    public void group(int writes) {
        bound.forEach(meters -> meters.group().record(writes));
    }

    @Override
    public void page(long nanos) {
        bound.forEach(meters -> meters.page().record(nanos, NANOSECONDS));
    }

    @Override
    public void firstChunk(long nanos) {
        bound.forEach(meters -> meters.firstChunk().record(nanos, NANOSECONDS));
    }

    @Override
    public void missedDeadline(String name) {
        bound.forEach(meters -> missed(meters.registry(), name).increment());
    }

    private static Timer timer(MeterRegistry registry, String name, String description) {
        return Timer.builder("workflow.stream." + name).description(description).register(registry);
    }

    private static Counter missed(MeterRegistry registry, String deadline) {
        return Counter.builder("workflow.stream.deadlines.missed")
                .description("Waits that ran out of time")
                .tag("deadline", deadline)
                .register(registry);
    }
}

package dev.workflowstream.internal.producing;

import io.micrometer.context.ContextAccessor;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.ThreadLocalAccessor;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import java.util.List;
import java.util.stream.Stream;

/** Captures what a thread knows of its request: the MDC, and all that Micrometer's context propagation has. */
final class CallerContext {

    private static final ContextSnapshotFactory SNAPSHOTS = snapshots();

    private CallerContext() {}

    static ContextSnapshot capture() {
        return SNAPSHOTS.captureAll();
    }

    /** The MDC goes into a registry of our own, since the global one would change how the whole app propagates. */
    private static ContextSnapshotFactory snapshots() {
        ThreadLocalAccessor<?> mdc = new Slf4jThreadLocalAccessor();
        ContextRegistry global = ContextRegistry.getInstance();
        ContextRegistry withMdc = new ContextRegistry() {
            @Override
            public List<ThreadLocalAccessor<?>> getThreadLocalAccessors() {
                return Stream.concat(
                                global.getThreadLocalAccessors().stream()
                                        .filter(each -> !each.key().equals(mdc.key())),
                                Stream.of(mdc))
                        .toList();
            }

            @Override
            public List<ContextAccessor<?, ?>> getContextAccessors() {
                return global.getContextAccessors();
            }

            @Override
            public ContextAccessor<?, ?> getContextAccessorForWrite(Object context) {
                return global.getContextAccessorForWrite(context);
            }
        };
        return ContextSnapshotFactory.builder().contextRegistry(withMdc).build();
    }
}

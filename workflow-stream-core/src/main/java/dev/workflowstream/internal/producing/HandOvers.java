package dev.workflowstream.internal.producing;

import dev.workflowstream.HandOverHandler;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamReader;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.LeaseStore;
import dev.workflowstream.internal.writing.Commands;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Gives streams that wait for a producer to this node's handlers. Any number of nodes may try: the claim decides which
 * one gets the stream. Any thread may call.
 */
public final class HandOvers {

    private static final Log log = LogFactory.getLog(HandOvers.class);

    private final Producers producers;
    private final StreamReader reader;
    private final Set<Long> trying = ConcurrentHashMap.newKeySet();
    private volatile List<HandOverHandler> handlers = List.of();

    public HandOvers(Producers producers, StreamReader reader) {
        this.producers = producers;
        this.reader = reader;
    }

    /** The first that accepts a stream gets it. With none, this node takes no stream. */
    public void setHandlers(List<HandOverHandler> handlers) {
        this.handlers = List.copyOf(handlers);
    }

    boolean isWilling() {
        return !handlers.isEmpty();
    }

    void offer(LeaseStore.Lease lease) {
        if (isWilling() && trying.add(lease.streamId())) {
            producers.sources.execute(() -> {
                Runnable resumption;
                try {
                    resumption =
                            reader.info(lease.stream()).flatMap(this::claim).orElse(() -> {});
                } catch (StreamException notOurs) {
                    log.debug("A stream was not taken over", notOurs);
                    return;
                } finally {
                    trying.remove(lease.streamId());
                }
                resumption.run();
            });
        }
    }

    private Optional<Runnable> claim(StreamInfo info) {
        return handlers.stream()
                .filter(handler -> handler.accepts(info))
                .findFirst()
                .map(handler -> {
                    StreamProducer producer = producers.start(producers
                            .claim(info.name(), StreamOptions.of(info.mediaType()))
                            .of(new Command.Claim.Succession(info.id(), Command.AWAITING_PRODUCER, Command.AT_TAIL)));
                    producer.info();
                    return () -> resume(handler, producer);
                });
    }

    private static void resume(HandOverHandler handler, StreamProducer producer) {
        try {
            handler.resume(producer);
        } catch (Exception | Error e) {
            log.warn("A handler failed on stream '" + producer.info().name() + "', which was handed over to it", e);
            if (producer.isActive()) {
                producer.fail(Commands.reason(e));
            }
        }
    }
}

package dev.workflowstream.internal.http;

import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Measurements;
import dev.workflowstream.spi.Threads;
import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import dev.workflowstream.spi.web.ReservedNames;
import dev.workflowstream.web.AiSdkStream;
import dev.workflowstream.web.SseStream;
import dev.workflowstream.web.StreamResponse;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.ConcurrentLruCache;

/**
 * The responses that a node is delivering. It sends their heartbeats, drops clients that take nothing, and at shutdown
 * ends those whose clients resume before the web server starts to wait for them. The others may last through the drain.
 * Any thread may call.
 */
public final class DeliveryRegistry implements SmartLifecycle {

    private static final Duration TICK = Duration.ofMillis(250);
    private static final Duration SHUTDOWN_PATIENCE = Duration.ofSeconds(1);

    /** Answers that outlast the drain are failed then, and their clients should see that. */
    private static final Duration LAST_ENDS = Duration.ofSeconds(2);

    private static final ThreadLocal<Frames> SCRATCH = ThreadLocal.withInitial(Frames::new);

    private final StreamReader reader;
    private final ReservedNames reserved;
    private final Duration heartbeat;
    private final Duration slowClient;
    private final Duration drain;
    private final Measurements measurements;
    private final Threads threads;
    private final Set<Delivery> open = ConcurrentHashMap.newKeySet();

    /** Streams that a client has waited for in vain, after its head had gone out. See {@link StreamBody}. */
    private final ConcurrentLruCache<String, Boolean> missed = new ConcurrentLruCache<>(4096, stream -> true);

    private volatile boolean running;
    private volatile @Nullable Deadline stopBy;

    public DeliveryRegistry(
            StreamReader reader,
            ReservedNames reserved,
            Threads threads,
            StreamSettings settings,
            Measurements measurements) {
        this.reader = reader;
        this.reserved = reserved;
        this.threads = threads;
        this.heartbeat = settings.getHeartbeat();
        this.slowClient = settings.getDeadlines().getSlowClient();
        this.drain = settings.getShutdown().getDrain();
        this.measurements = measurements;
        threads.every(
                TICK,
                () -> open.stream()
                        .filter(delivery -> stopBy != null || delivery.isDue())
                        .forEach(this::pumpSoon));
    }

    /** Decides how to answer, without blocking. */
    CompletableFuture<Plan> plan(StreamResponse response, AskedPosition asked, ChosenHead head, boolean headOnly) {
        if (reserved.includes(nameOf(response))) {
            return CompletableFuture.completedFuture(ReservedNames.refusal());
        }
        CompletableFuture<Plan> plan = plan(response, asked, head);
        return headOnly ? plan.thenApplyAsync(this::withoutAwaitingCreation, threads.lookups()) : plan;
    }

    private static String nameOf(StreamResponse response) {
        if (response instanceof SseStream sse) {
            return sse.stream();
        }
        return ((AiSdkStream) response).name();
    }

    private Plan withoutAwaitingCreation(Plan plan) {
        if (plan instanceof Plan.Follow follow && follow.position().streamId() == 0) {
            String stream = follow.position().stream();
            try {
                return reader.info(stream).isPresent() ? plan : Reply.problem(new StreamNotFoundException(stream));
            } catch (RuntimeException e) {
                return follow.framing().refuse(e);
            }
        }
        return plan;
    }

    private CompletableFuture<Plan> plan(StreamResponse response, AskedPosition asked, ChosenHead head) {
        if (response instanceof SseStream sse) {
            return CompletableFuture.completedFuture(
                    sse.wholeRun() ? RunBody.plan(sse, asked, head) : SseFraming.plan(sse, asked, head));
        }
        AiSdkStream chat = (AiSdkStream) response;
        return CompletableFuture.supplyAsync(
                () -> AiSdkFraming.plan(chat, asked, head, reader),
                chat.resuming() ? threads.lookups() : Runnable::run);
    }

    /** How many responses are open. */
    public int count() {
        return open.size();
    }

    StreamReader reader() {
        return reader;
    }

    ConcurrentLruCache<String, Boolean> missed() {
        return missed;
    }

    Duration heartbeat() {
        return heartbeat;
    }

    Duration slowClient() {
        return slowClient;
    }

    /** An empty buffer, good until this thread asks again. */
    Frames scratch() {
        Frames frames = SCRATCH.get();
        frames.clear();
        return frames;
    }

    /** Why responses must stop, or null if they may go on. */
    @Nullable
    RuntimeException stopError(StreamPosition position) {
        return stopBy == null ? null : new StreamUnavailableException(position, "this node is shutting down", null);
    }

    /** How long a client may take over the last bytes of its response. */
    Duration patience() {
        return stopBy == null ? slowClient : SHUTDOWN_PATIENCE;
    }

    boolean isOutOfPatience() {
        Deadline deadline = stopBy;
        return deadline != null && deadline.passed();
    }

    boolean isDrainOver() {
        Deadline deadline = stopBy;
        return deadline != null && deadline.plus(drain).plus(LAST_ENDS).passed();
    }

    void droppedSlowClient() {
        if (stopBy == null) {
            measurements.missedDeadline("slow-client");
        }
    }

    void started(Delivery delivery) {
        open.add(delivery);
    }

    void finished(Delivery delivery) {
        open.remove(delivery);
    }

    private void pumpSoon(Delivery delivery) {
        threads.callbacks().execute(delivery::pump);
    }

    @Override
    public void start() {
        stopBy = null;
        running = true;
    }

    /** Waits for the last frames to go out, since a server without graceful shutdown would not. */
    @Override
    public void stop() {
        running = false;
        stopBy = Deadline.after(SHUTDOWN_PATIENCE);
        open.forEach(this::pumpSoon);
        Deadline.after(SHUTDOWN_PATIENCE.multipliedBy(3))
                .await(() -> open.stream().allMatch(Delivery::outlastsStop));
    }

    @Override
    public boolean isRunning() {
        return running;
    }
}

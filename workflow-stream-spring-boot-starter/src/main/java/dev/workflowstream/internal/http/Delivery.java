package dev.workflowstream.internal.http;

import dev.workflowstream.StreamPosition;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Moves one response from its feed to its transport, as fast as the slower allows. Any thread may pump; one at a time
 * does the work, and a pump that comes meanwhile makes it look again, so no wake-up is lost.
 */
final class Delivery {

    private static final Log log = LogFactory.getLog(Delivery.class);

    private final DeliveryRegistry owner;
    private final CompletableFuture<Plan> plan;
    private final Transport transport;
    private final boolean headOnly;
    private final AtomicInteger pumps = new AtomicInteger();
    private final Runnable pump = this::pump;
    private volatile @Nullable Body body;
    private @Nullable Frames first;
    private boolean headSent;
    private boolean unflushed;
    private boolean blocked;
    private boolean over;
    private volatile boolean disconnected;

    /** When to look again if nothing else happens: for a heartbeat, or to drop a client that takes nothing. */
    private volatile Deadline due;

    Delivery(DeliveryRegistry owner, CompletableFuture<Plan> plan, Transport transport, boolean headOnly) {
        this.owner = owner;
        this.plan = plan;
        this.transport = transport;
        this.headOnly = headOnly;
        this.due = Deadline.after(owner.heartbeat());
    }

    /** Call once the transport may be used. */
    void start() {
        owner.started(this);
        var unused = plan.whenComplete((known, error) -> pump());
    }

    void pump() {
        for (int served = pumps.getAndIncrement() == 0 ? 1 : 0; served > 0; served = pumps.addAndGet(-served)) {
            try {
                if (disconnected) {
                    finish();
                } else if (!over && (headSent || sendHead())) {
                    sendBody();
                }
            } catch (IOException | RuntimeException | Error e) {
                if (e instanceof Error || !(disconnected || e instanceof IOException)) {
                    log.warn("A response failed", e);
                }
                finish();
                transport.abort();
            }
        }
    }

    /** The client has gone, or the server has ended the response. */
    void disconnect() {
        disconnected = true;
        pump();
    }

    boolean isDue() {
        Body current = body;
        return due.passed() || (current != null && current.isDue());
    }

    /** Whether it goes on while the node drains. */
    boolean outlastsStop() {
        return !plan.isDone()
                || (!plan.isCompletedExceptionally()
                        && plan.join() instanceof Plan.Follow follow
                        && !follow.framing().isResumable()
                        && !owner.isDrainOver());
    }

    private @Nullable RuntimeException stopError(StreamPosition position) {
        RuntimeException error = owner.stopError(position);
        return error == null || outlastsStop() ? null : error;
    }

    private boolean sendHead() {
        Plan known = plan.getNow(null);
        Reply reply = known instanceof Reply immediate ? immediate : null;
        boolean overdue = due.passed();
        if (known instanceof Plan.Follow follow) {
            try {
                body = body != null
                        ? body
                        : new StreamBody(
                                follow.source().apply(owner.reader(), follow.position()),
                                follow.framing(),
                                owner.missed());
                reply = body.open(stopError(follow.position()), overdue);
            } catch (RuntimeException e) {
                reply = follow.framing().refuse(e);
            }
        } else if (known instanceof Plan.FollowRun run) {
            try {
                body = body != null ? body : new RunBody(run, owner.reader());
                reply = body.open(stopError(body.position()), overdue);
            } catch (RuntimeException e) {
                reply = SseFraming.refusal(e);
            }
        } else if (known instanceof Plan.Relay relay) {
            body = new RelayBody(relay, pump);
            reply = body.open(stopError(body.position()), overdue);
        }
        if (reply == null) {
            if (overdue) {
                due = Deadline.after(owner.heartbeat());
            }
            awaitFeed();
            return false;
        }
        transport.head(reply);
        headSent = true;
        first = headOnly ? null : reply.body();
        unflushed = body != null;
        return true;
    }

    private void sendBody() throws IOException {
        while (!disconnected && transport.isReady()) {
            Frames out = first == null ? owner.scratch() : first;
            first = null;
            boolean wasBlocked = blocked;
            blocked = false;
            Body.State state =
                    body == null || headOnly ? Body.State.ENDED : fill(body, out, !wasBlocked && due.passed());
            if (out.size() > 0) {
                transport.write(out);
                out.clear();
                unflushed = body != null;
            } else if (unflushed) {
                transport.flush();
                unflushed = false;
            } else if (state == Body.State.OPEN) {
                if (wasBlocked) {
                    due = Deadline.after(owner.heartbeat());
                }
                awaitFeed();
                return;
            } else {
                finish();
                if (state == Body.State.ENDED) {
                    transport.complete();
                } else {
                    transport.abort();
                }
                return;
            }
            due = Deadline.after(owner.heartbeat());
        }
        awaitClient();
    }

    private Body.State fill(Body source, Frames out, boolean quiet) {
        RuntimeException stop = stopError(source.position());
        if (stop != null) {
            source.interrupt(stop, out);
        }
        source.fill(out, transport.sliceSize());
        if (quiet && out.size() == 0) {
            source.heartbeat(out);
        }
        return source.state;
    }

    private void awaitFeed() {
        if (body != null) {
            body.whenReady(pump);
        }
    }

    private void awaitClient() {
        if (!blocked) {
            blocked = true;
            due = Deadline.after(owner.slowClient());
        } else if (due.passed() || (!outlastsStop() && owner.isOutOfPatience())) {
            owner.droppedSlowClient();
            finish();
            transport.abort();
        }
    }

    private void finish() {
        over = true;
        if (body != null) {
            body.close();
        }
        owner.finished(this);
    }
}

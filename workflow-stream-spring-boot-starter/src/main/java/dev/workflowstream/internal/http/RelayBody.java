package dev.workflowstream.internal.http;

import dev.workflowstream.StreamPosition;
import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import org.jspecify.annotations.Nullable;

/** The body that passes on a module's frames, a slice at a time. */
final class RelayBody extends Body {

    private static final StreamPosition NOWHERE = StreamPosition.start("*", 0);

    private final Plan.Relay plan;
    private @Nullable Frames frames;
    private int sent;

    RelayBody(Plan.Relay plan, Runnable wake) {
        this.plan = plan;
        plan.feed().start(wake);
    }

    @Override
    Reply tryToOpen() {
        return plan.head();
    }

    @Override
    Reply refuse(RuntimeException error) {
        return SseFraming.refusal(error);
    }

    @Override
    @Nullable
    Reply earlyHead() {
        return null;
    }

    @Override
    void fill(Frames out, int size) {
        while (state == State.OPEN && out.size() < size) {
            frames = frames != null ? frames : plan.feed().next();
            if (frames == null) {
                state = plan.feed().finished() ? State.ENDED : State.OPEN;
                return;
            }
            int length = Math.min(frames.size() - sent, size - out.size());
            out.add(frames.array(), sent, length);
            sent += length;
            if (sent == frames.size()) {
                frames = null;
                sent = 0;
            }
        }
    }

    @Override
    boolean addInterruption(RuntimeException error, Frames out) {
        return frames == null;
    }

    @Override
    void addHeartbeat(Frames out) {
        out.addHeartbeat();
    }

    @Override
    StreamPosition position() {
        return NOWHERE;
    }

    /** The feed has the action from its start. */
    @Override
    void whenReady(Runnable action) {}

    @Override
    void close() {
        plan.feed().close();
    }
}

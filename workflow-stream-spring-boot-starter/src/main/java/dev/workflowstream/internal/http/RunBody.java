package dev.workflowstream.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.Chunk;
import dev.workflowstream.ContentKind;
import dev.workflowstream.RunEvent;
import dev.workflowstream.RunFeed;
import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import dev.workflowstream.web.SseStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import tools.jackson.core.io.JsonStringEncoder;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The wire format of {@link SseStream#ofRun}. An event's id is its position in the run. */
final class RunBody extends Body {

    /** The id of a last event that no request can follow, so that an EventSource gets a status and stops. */
    private static final String GONE = "gone";

    private static final byte[] ID = "id: ".getBytes(UTF_8);
    private static final byte[] DATA = ",\"data\":".getBytes(UTF_8);
    private static final byte[] QUOTED_DATA = ",\"data\":\"".getBytes(UTF_8);
    private static final byte[] END = "}\n\n".getBytes(UTF_8);
    private static final byte[] QUOTED_END = "\"}\n\n".getBytes(UTF_8);

    private final Plan.FollowRun plan;
    private final RunFeed feed;

    /** The stream of the last chunk, and what its frames have between the id and the index. */
    private String stream = "";

    private byte[] beforeIndex = {};
    private boolean quoted;

    RunBody(Plan.FollowRun plan, StreamReader reader) {
        this.plan = plan;
        this.feed = real(reader.runFeed(plan.run(), plan.position()));
    }

    static Plan plan(SseStream sse, AskedPosition asked, ChosenHead head) {
        if (GONE.equals(asked.lastEventId())) {
            return Reply.problem(HttpStatus.GONE, "What comes next in this run was trimmed, deleted or lost.");
        }
        if (asked.lastEventId() == null && asked.startIndex() != null) {
            return Reply.problem(
                    HttpStatus.BAD_REQUEST, "startIndex is for one stream. A run resumes from an event's id.");
        }
        return new Plan.FollowRun(sse.stream(), asked.lastEventId(), sse.showsReason(), head.events());
    }

    @Override
    @Nullable
    Reply tryToOpen() {
        var unused = feed.peek();
        if (!feed.isOpened()) {
            return null;
        }
        plan.head().body().add("event: start\nid: " + feed.position() + "\n").addData(Map.of("run", plan.run()));
        return plan.head();
    }

    @Override
    Reply refuse(RuntimeException error) {
        return SseFraming.refusal(error);
    }

    @Override
    Reply earlyHead() {
        return new Reply(plan.head().status(), plan.head().headers(), new Frames());
    }

    @Override
    void fill(Frames out, int size) {
        try {
            while (state == State.OPEN && finishOpening(out) && out.size() < size) {
                Chunk kept = halfSent();
                if (kept != null) {
                    addMore(kept, out, size);
                    continue;
                }
                RunEvent event = feed.peek();
                if (event == null) {
                    return;
                } else if (event.type() == RunEvent.Type.CHUNK) {
                    addChunk(event, out, size);
                } else if (isMidChunk()) {
                    state = State.CUT; // Its stream has been deleted.
                } else {
                    addEnd(event, out);
                }
            }
        } catch (RuntimeException e) {
            interrupt(e, out);
        }
    }

    private void addChunk(RunEvent event, Frames out, int size) {
        Chunk chunk = event.chunk();
        if (!isMidChunk()) {
            if (!stream.equals(event.stream())) {
                stream = event.stream();
                String name = new String(JsonStringEncoder.getInstance().quoteAsUTF8(stream), UTF_8);
                beforeIndex = ("\ndata: {\"stream\":\"" + name + "\",\"index\":").getBytes(UTF_8);
            }
            ContentKind kind = event.info().kind();
            quoted = kind != ContentKind.JSON;
            out.add(ID).add(event.position()).add(beforeIndex).add(Long.toString(chunk.index()));
            out.add(quoted ? QUOTED_DATA : DATA);
            begin(chunk, SseFraming.encodingOf(kind));
        }
        addMore(chunk, out, size);
    }

    private void addMore(Chunk chunk, Frames out, int size) {
        if (addSlice(chunk, out, size)) {
            out.add(quoted ? QUOTED_END : END);
            feed.advance();
        }
    }

    private void addEnd(RunEvent event, Frames out) {
        ObjectNode data = JsonMapper.shared().createObjectNode().put("stream", event.stream());
        if (event.type() == RunEvent.Type.DELETED) {
            data.put("state", "DELETED");
        } else {
            SseFraming.describeEnd(event.info(), plan.showsReason(), data);
        }
        out.add("event: stream-end\nid: " + event.position() + "\n").addData(data);
        feed.advance();
    }

    @Override
    boolean addInterruption(RuntimeException error, Frames out) {
        if (error instanceof StreamGoneException) {
            out.add("id: " + GONE + "\n");
        }
        SseFraming.addInterruption(error, out);
        return true;
    }

    @Override
    void addHeartbeat(Frames out) {
        out.addHeartbeat();
    }

    @Override
    StreamPosition position() {
        return StreamPosition.start(plan.run(), 0);
    }

    @Override
    void whenReady(Runnable action) {
        feed.whenReady(action);
    }

    @Override
    void close() {
        feed.close();
    }
}

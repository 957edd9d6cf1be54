package dev.workflowstream.protocol;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamState;
import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Frames.Encoding;
import dev.workflowstream.spi.web.Framing;
import dev.workflowstream.spi.web.Reply;
import java.time.Duration;
import org.springframework.http.MediaType;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * The protocol's server-sent events. Chunks that are at hand together share a {@code data} event, and the
 * {@code control} event with the next offset goes out in the same write as that event's end.
 */
final class EventFraming implements Framing {

    /** An event takes no further chunk once it has this many bytes. */
    private static final int EVENT_BYTES = 32 * 1024;

    private final String cursor;
    private final boolean byFetch;
    private final Duration timeLimit;
    private final DataLines lines = new DataLines();
    private final Encoding counted = this::encode;
    private Mode mode = Mode.BYTES;
    private long streamId;
    private long era;
    private long nextIndex;
    private long eventBytes;
    private boolean inEvent;
    private boolean timeIsUp;
    private boolean toldUpToDate;

    EventFraming(ReadQuery query, Duration timeLimit) {
        this.cursor = query.cursor();
        this.byFetch = query.byFetch();
        this.timeLimit = timeLimit;
    }

    @Override
    public Reply open(StreamInfo info, StreamPosition position) {
        mode = Mode.of(info);
        streamId = info.id();
        era = info.era();
        nextIndex = position.index();
        Reply reply = Reply.events();
        if (byFetch) {
            // Such a client assumes UTF-8, and the protocol's conformance suite, which is one, allows no parameter.
            reply.headers().setContentType(MediaType.TEXT_EVENT_STREAM);
        }
        if (mode == Mode.BYTES) {
            reply.headers().set("Stream-SSE-Data-Encoding", "base64");
        }
        return reply;
    }

    @Override
    public Reply refuse(RuntimeException error) {
        return Reply.problem(error);
    }

    @Override
    public void enterEra(StreamPosition position) {
        era = position.era();
    }

    @Override
    public Encoding beginChunk(long index, Frames out) {
        // Base64 may be padded only at the end of an event.
        if (inEvent && (mode == Mode.BYTES || eventBytes >= EVENT_BYTES)) {
            control(false, StreamState.OPEN, out);
        }
        if (!inEvent) {
            out.add(mode == Mode.JSON ? "event: data\ndata:[" : "event: data\ndata:");
            lines.beginEvent();
            inEvent = true;
            eventBytes = 0;
        } else if (mode == Mode.JSON) {
            out.add(",");
        }
        return mode == Mode.BYTES ? Encoding.BASE64 : counted;
    }

    private int encode(byte[] slice, boolean more, Frames out) {
        eventBytes += slice.length;
        return (mode == Mode.JSON ? Encoding.JSON_LINE : lines).encode(slice, more, out);
    }

    @Override
    public void endChunk(long index, Frames out) {
        nextIndex = index + 1;
    }

    @Override
    public void pause(StreamInfo info, Frames out) {
        boolean upToDate = nextIndex >= info.nextIndex();
        if (inEvent || (upToDate && !toldUpToDate)) {
            control(upToDate, StreamState.OPEN, out);
        }
    }

    @Override
    public boolean endsBefore(long index) {
        return timeIsUp;
    }

    @Override
    public Duration timeLimit() {
        return timeLimit;
    }

    @Override
    public void timeIsUp() {
        timeIsUp = true;
    }

    @Override
    public void end(StreamInfo info, Frames out) {
        boolean upToDate = nextIndex >= info.nextIndex();
        control(upToDate, upToDate ? info.state() : StreamState.OPEN, out);
    }

    /** The protocol has no event for an error. The client reconnects, and learns it from the status. */
    @Override
    public boolean interrupt(RuntimeException error, Frames out) {
        control(false, StreamState.OPEN, out);
        return true;
    }

    private void control(boolean upToDate, StreamState state, Frames out) {
        if (inEvent) {
            out.add(mode == Mode.JSON ? "]\n\n" : "\n\n");
        }
        inEvent = false;
        toldUpToDate = upToDate;
        ObjectNode control = JsonMapper.shared()
                .createObjectNode()
                .put("streamNextOffset", new Offset(streamId, nextIndex, era).text());
        if (state == StreamState.OPEN) {
            control.put("streamCursor", cursor);
        } else {
            control.put("streamClosed", true).put("streamState", state.name());
        }
        if (upToDate) {
            control.put("upToDate", true);
        }
        out.add("event: control\ndata:")
                .add(JsonMapper.shared().writeValueAsBytes(control))
                .add("\n\n");
    }
}

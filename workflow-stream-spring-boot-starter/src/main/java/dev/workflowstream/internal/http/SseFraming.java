package dev.workflowstream.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.ContentKind;
import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Frames.Encoding;
import dev.workflowstream.spi.web.Framing;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import dev.workflowstream.web.SseStream;
import java.util.Map;
import org.springframework.http.HttpStatus;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The wire format of {@link SseStream}: where a request starts, and the events that it gets. */
final class SseFraming implements Framing {

    private static final byte[] DATA = "\ndata: ".getBytes(UTF_8);
    private static final byte[] END_OF_EVENT = "\n\n".getBytes(UTF_8);
    private static final byte[] QUOTE = {'"'};
    private static final EventIds NOT_OPEN = new EventIds(0, 0);

    private final boolean showsReason;
    private final ChosenHead head;
    private EventIds ids = NOT_OPEN;
    private ContentKind kind = ContentKind.BINARY;

    private SseFraming(boolean showsReason, ChosenHead head) {
        this.showsReason = showsReason;
        this.head = head;
    }

    static Plan plan(SseStream sse, AskedPosition asked, ChosenHead head) {
        Framing framing = new SseFraming(sse.showsReason(), head);
        String lastEventId = asked.lastEventId();
        if (lastEventId != null) {
            if (EventIds.isEnd(lastEventId)) {
                return Reply.empty(HttpStatus.NO_CONTENT);
            }
            StreamPosition position = EventIds.positionAfter(sse.stream(), lastEventId);
            return position != null
                    ? new Plan.Follow(position, framing)
                    : Reply.problem(
                            HttpStatus.BAD_REQUEST,
                            "Last-Event-ID or lastEventId must be the id of an event of this stream, as it was sent.");
        }
        try {
            long index = asked.startIndex() == null ? sse.startIndex() : Long.parseLong(asked.startIndex());
            return new Plan.Follow(StreamPosition.start(sse.stream(), index), framing);
        } catch (NumberFormatException e) {
            return Reply.problem(
                    HttpStatus.BAD_REQUEST,
                    "startIndex must be a whole number of at most 64 bits; a negative one counts from the end.");
        }
    }

    /** The first frame has data because some clients take one without for an empty message, or ignore its id. */
    @Override
    public Reply open(StreamInfo info, StreamPosition position) {
        ids = new EventIds(info.id(), info.era());
        kind = info.kind();
        Reply reply = head.events();
        ids.addStart(position, reply.body().add("event: start\n"))
                .add("\n")
                .addData(Map.of("startIndex", position.index()));
        return reply;
    }

    @Override
    public Reply earlyHead() {
        return head.events();
    }

    @Override
    public Reply refuse(RuntimeException error) {
        return refusal(error);
    }

    /** Any status but 200 stops an EventSource for good, so what may pass is not a status. */
    static Reply refusal(RuntimeException error) {
        if (!(error instanceof StreamUnavailableException)) {
            return Reply.problem(error);
        }
        Reply reply = Reply.events();
        addInterruption(error, reply.body());
        return reply;
    }

    @Override
    public void enterEra(StreamPosition position) {
        ids = new EventIds(position.streamId(), position.era());
    }

    @Override
    public Encoding beginChunk(long index, Frames out) {
        ids.addChunk(index, out).add(DATA);
        if (kind == ContentKind.TEXT) {
            out.add(QUOTE);
        }
        return encodingOf(kind);
    }

    static Encoding encodingOf(ContentKind kind) {
        return switch (kind) {
            case JSON -> Encoding.JSON_LINE;
            case BINARY -> Encoding.BASE64;
            case TEXT -> Encoding.JSON_STRING;
        };
    }

    @Override
    public void endChunk(long index, Frames out) {
        if (kind == ContentKind.TEXT) {
            out.add(QUOTE);
        }
        out.add(END_OF_EVENT);
    }

    @Override
    public void end(StreamInfo info, Frames out) {
        ObjectNode data = JsonMapper.shared().createObjectNode();
        describeEnd(info, showsReason, data);
        ids.addEnd(out.add("event: end\n")).add("\n").addData(data);
    }

    static void describeEnd(StreamInfo info, boolean showsReason, ObjectNode data) {
        data.put("state", info.state().name());
        if (showsReason && info.reason() != null) {
            data.put("reason", info.reason());
        }
    }

    @Override
    public boolean interrupt(RuntimeException error, Frames out) {
        addInterruption(error, out);
        return true;
    }

    static void addInterruption(RuntimeException error, Frames out) {
        String reason = error instanceof StreamGoneException
                ? "gone"
                : error instanceof StreamNotFoundException
                        ? "not-found"
                        : error instanceof InvalidStreamInputException ? "refused" : "unavailable";
        out.addInterruption(reason);
    }
}

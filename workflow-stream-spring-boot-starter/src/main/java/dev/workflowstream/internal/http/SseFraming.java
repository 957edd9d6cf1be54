package dev.workflowstream.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.web.SseStream;
import dev.workflowstream.web.spi.Encoding;
import dev.workflowstream.web.spi.Frames;
import dev.workflowstream.web.spi.Framing;
import dev.workflowstream.web.spi.Plan;
import dev.workflowstream.web.spi.Reply;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.util.StringUtils;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The wire format of {@link SseStream}: where a request starts, and the events that it gets. */
final class SseFraming implements Framing {

    /** The last chunk received; "ahead" marks a first position that the stream had not reached. */
    private static final Pattern EVENT_ID = Pattern.compile("([1-9]\\d{0,17}):(?:end|(-1|\\d{1,19})(:ahead)?)");

    private static final byte[] DATA = "\ndata: ".getBytes(UTF_8);
    private static final byte[] END_OF_EVENT = "\n\n".getBytes(UTF_8);
    private static final byte[] QUOTE = {'"'};

    private final boolean showsReason;
    private byte[] idPrefix = {};
    private ContentKind kind = ContentKind.BINARY;

    private SseFraming(boolean showsReason) {
        this.showsReason = showsReason;
    }

    static Plan plan(SseStream sse, @Nullable String lastEventId, @Nullable String startIndex) {
        Framing framing = new SseFraming(sse.showsReason());
        if (StringUtils.hasText(lastEventId)) {
            Matcher id = EVENT_ID.matcher(lastEventId.strip());
            try {
                if (id.matches()) {
                    return id.group(2) == null
                            ? Reply.empty(HttpStatus.NO_CONTENT)
                            : new Plan.Follow(
                                    new StreamPosition(
                                            sse.stream(),
                                            Long.parseLong(id.group(1)),
                                            Math.addExact(Long.parseLong(id.group(2)), 1),
                                            id.group(3) == null),
                                    framing);
                }
            } catch (NumberFormatException | ArithmeticException tooLarge) {
                // It is refused below, like any other id that no event had.
            }
            return Reply.problem(
                    HttpStatus.BAD_REQUEST, "Last-Event-ID must be the id of an event of this stream, such as 7:41.");
        }
        try {
            return new Plan.Follow(
                    StreamPosition.start(
                            sse.stream(), startIndex == null ? sse.startIndex() : Long.parseLong(startIndex.strip())),
                    framing);
        } catch (NumberFormatException e) {
            return Reply.problem(
                    HttpStatus.BAD_REQUEST,
                    "startIndex must be a whole number of at most 64 bits; a negative one counts from the end.");
        }
    }

    @Override
    public Reply open(StreamInfo info, StreamPosition position) {
        idPrefix = ("id: " + info.id() + ":").getBytes(UTF_8);
        kind = info.kind();
        Reply reply = Reply.events();
        reply.body()
                .add(idPrefix)
                .add((position.index() - 1) + (position.reached() ? "" : ":ahead"))
                .add(END_OF_EVENT);
        return reply;
    }

    /** Any status but 200 stops an EventSource for good, so what may pass is not a status. */
    @Override
    public Reply refuse(RuntimeException error) {
        if (!(error instanceof StreamUnavailableException)) {
            return Reply.problem(error);
        }
        Reply reply = Reply.events();
        interrupt(error, reply.body());
        return reply;
    }

    @Override
    public Encoding beginChunk(long index, Frames out) {
        out.add(idPrefix).add(Long.toString(index)).add(DATA);
        return switch (kind) {
            case JSON -> Encoding.LINES;
            case BINARY -> Encoding.BASE64;
            case TEXT -> {
                out.add(QUOTE);
                yield Encoding.JSON_STRING;
            }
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
        ObjectNode data =
                JsonMapper.shared().createObjectNode().put("state", info.state().name());
        if (showsReason && info.reason() != null) {
            data.put("reason", info.reason());
        }
        out.add("event: end\n").add(idPrefix).add("end\n").addData(data);
    }

    /** The jitter spreads the reconnects of clients that were all sent away at once. */
    @Override
    public boolean interrupt(RuntimeException error, Frames out) {
        out.add("event: interrupted\nretry: " + ThreadLocalRandom.current().nextInt(500, 3000) + "\n")
                .addData(Map.of("reason", error instanceof StreamGoneException ? "gone" : "unavailable"));
        return true;
    }
}

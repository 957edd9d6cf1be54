package dev.workflowstream.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Frames.Encoding;
import dev.workflowstream.spi.web.Framing;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import dev.workflowstream.spi.web.UiMessages;
import dev.workflowstream.web.AiSdkStream;
import org.springframework.http.HttpStatus;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The wire format of {@link AiSdkStream}: the AI SDK's UI message stream, in which every event is a part. */
final class AiSdkFraming implements Framing {

    private static final byte[] PART = "data: ".getBytes(UTF_8);
    private static final byte[] DELTA = "data: {\"type\":\"text-delta\",\"id\":\"text\",\"delta\":\"".getBytes(UTF_8);

    private final boolean showsReason;
    private final ChosenHead head;
    private boolean text;

    private AiSdkFraming(boolean showsReason, ChosenHead head) {
        this.head = head;
        this.showsReason = showsReason;
    }

    /** Blocks if it has to look for the stream to resume. */
    static Plan plan(AiSdkStream chat, AskedPosition asked, ChosenHead head, StreamReader reader) {
        Framing framing = new AiSdkFraming(chat.showsReason(), head);
        if (!chat.resuming()) {
            return new Plan.Follow(StreamPosition.start(chat.name(), 0), framing);
        }
        long shown;
        try {
            // A page that does not say may have an ended answer under an id of its own, and would show it twice.
            shown = asked.afterStream() == null ? Long.MAX_VALUE : Long.parseLong(asked.afterStream());
        } catch (NumberFormatException e) {
            return Reply.problem(
                    HttpStatus.BAD_REQUEST,
                    "afterStream must be the id of the stream of the page's last answer, or 0 if it has none.");
        }
        try {
            return reader.latest(chat.name())
                    .filter(info -> info.state() == StreamState.OPEN || info.id() > shown)
                    .<Plan>map(info -> new Plan.Follow(StreamPosition.after(info.name(), info.id(), -1), framing))
                    .orElseGet(() -> Reply.empty(HttpStatus.NO_CONTENT));
        } catch (RuntimeException e) {
            return framing.refuse(e);
        }
    }

    @Override
    public Reply open(StreamInfo info, StreamPosition position) {
        if (info.kind() == ContentKind.BINARY) {
            throw new StreamException(
                    info.name(), "the AI SDK takes a text or JSON stream, not " + info.mediaType(), null);
        }
        text = info.kind() == ContentKind.TEXT;
        Reply reply = earlyHead();
        if (text) {
            // The same id on every replay, so that a resumed answer replaces the part that was shown.
            reply.body()
                    .addData(part("start").put("messageId", "stream-" + info.id()))
                    .addData(part("text-start").put("id", "text"));
        }
        return reply;
    }

    @Override
    public Reply earlyHead() {
        Reply reply = head.events();
        UiMessages.announce(reply.headers());
        return reply;
    }

    @Override
    public boolean isResumable() {
        return false;
    }

    @Override
    public Reply refuse(RuntimeException error) {
        return Reply.problem(error);
    }

    @Override
    public Encoding beginChunk(long index, Frames out) {
        out.add(text ? DELTA : PART);
        return text ? Encoding.JSON_STRING : Encoding.JSON_LINE;
    }

    @Override
    public void endChunk(long index, Frames out) {
        out.add(text ? "\"}\n\n" : "\n\n");
    }

    @Override
    public void end(StreamInfo info, Frames out) {
        if (text) {
            out.addData(part("text-end").put("id", "text"));
        }
        if (info.state() == StreamState.FAILED) {
            out.addData(part("error")
                    .put("errorText", showsReason && info.reason() != null ? info.reason() : UiMessages.FAILED));
        } else if (info.state() == StreamState.CANCELLED) {
            out.addData(part("abort"));
        } else if (text) {
            out.addData(part("finish"));
        }
        out.add(UiMessages.DONE);
    }

    /** The SDK takes a clean close for success. The part is for a proxy that would turn the cut into a clean close. */
    @Override
    public boolean interrupt(RuntimeException error, Frames out) {
        out.addData(part("error").put("errorText", UiMessages.INTERRUPTED));
        return false;
    }

    private static ObjectNode part(String type) {
        return JsonMapper.shared().createObjectNode().put("type", type);
    }
}

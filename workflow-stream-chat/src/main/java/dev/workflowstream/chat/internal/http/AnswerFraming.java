package dev.workflowstream.chat.internal.http;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.StoredForm;
import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Frames.Encoding;
import dev.workflowstream.spi.web.Framing;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import tools.jackson.databind.node.ObjectNode;

/** Folds an answer's stream, and leaves it to a dialect to tell the client of each change. One thread at a time. */
abstract class AnswerFraming implements Framing, Draft.Listener {

    final ChatMessage answer;
    final int firstPart;
    final PageFiles files;
    /** The ids of the calls whose input the client is being sent. */
    final Set<String> streamingCalls = new LinkedHashSet<>();

    private final Entry entry;
    private final Draft draft;
    private final Frames chunk = new Frames();
    private Frames out = new Frames();

    /** The client has the entry's parts before {@code firstPart}. An open entry must be as its rows have it. */
    AnswerFraming(Entry entry, int firstPart, PageFiles files) {
        this.files = files;
        this.entry = entry;
        this.answer = entry.message();
        this.firstPart = firstPart;
        this.draft = new Draft(answer.parts().subList(0, firstPart), this);
    }

    /** Adds the dialect's headers and first events. */
    abstract void begin(HttpHeaders headers);

    /** Adds the dialect's last events. The usage is that of the whole answer. */
    abstract void finish(StreamState state, ChatMessage.@Nullable Failure failure, List<Part.Usage> usage);

    /** Adds the event for a response that cannot go on. */
    abstract void breakOff();

    /** An answer that has ended is sent from its rows, since its stream may be gone. */
    final Plan plan() {
        if (entry.isOpen()) {
            return new Plan.Follow(StreamPosition.start(entry.requireOrigin().stream(), 0), this);
        }
        Reply reply = head();
        draft.end(answer.state());
        finish(answer.state(), answer.failure(), answer.usage());
        return reply;
    }

    /** The answer as far as the client has been told. */
    final ChatMessage soFar() {
        return answer.withParts(draft.parts());
    }

    /** The stream has its first chunk. */
    void started() {}

    final void send(ObjectNode event) {
        out.addData(event);
    }

    final void sendFrame(String constant) {
        out.add(constant);
    }

    @Override
    public final Reply open(StreamInfo info, StreamPosition position) {
        return head();
    }

    @Override
    public final Reply refuse(RuntimeException error) {
        return Reply.problem(error);
    }

    @Override
    public final boolean isResumable() {
        return false;
    }

    @Override
    public final Encoding beginChunk(long index, Frames frames) {
        return (slice, more, unused) -> {
            chunk.add(slice);
            return slice.length;
        };
    }

    @Override
    public final void endChunk(long index, Frames frames) {
        out = frames;
        if (index == 0) {
            started();
        }
        StoredForm.apply(Arrays.copyOf(chunk.array(), chunk.size()), draft, files.stored());
        chunk.clear();
    }

    @Override
    public final void end(StreamInfo info, Frames frames) {
        out = frames;
        draft.end(info.state());
        finish(
                info.state(),
                info.state() == StreamState.FAILED ? new ChatMessage.Failure(draft.failure(), "") : null,
                Stream.concat(answer.usage().stream(), draft.usage().stream()).toList());
    }

    /** Both clients take a clean close for success. */
    @Override
    public final boolean interrupt(RuntimeException error, Frames frames) {
        out = frames;
        breakOff();
        return false;
    }

    private Reply head() {
        Reply reply = Reply.events();
        out = reply.body();
        begin(reply.headers());
        answer.parts().subList(firstPart, answer.parts().size()).forEach(draft::add);
        draft.countCallsFromHere();
        return reply;
    }
}

package dev.workflowstream.protocol;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Frames.Encoding;
import dev.workflowstream.spi.web.Framing;
import dev.workflowstream.spi.web.Reply;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ETag;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;

/** A range of chunks that is known before the head is sent: their bytes one after another, or one JSON array. */
class RangeFraming implements Framing {

    static final long UNKNOWN = -1;

    private static final byte[] COMMA = {','};

    private final ReadQuery query;
    private long startIndex;
    private long endIndex;
    private long bytes;
    private boolean inArray;

    /** The range stops before {@code endIndex}, and its chunks have {@code bytes} in all, or {@link #UNKNOWN}. */
    RangeFraming(ReadQuery query, long endIndex, long bytes) {
        this.query = query;
        this.endIndex = endIndex;
        this.bytes = bytes;
    }

    /** Moves the end of the range, which is possible until the head is sent. */
    final void extendTo(long index, long moreBytes) {
        endIndex = index;
        bytes += moreBytes;
    }

    /** The response for an empty range. */
    final Reply whole(StreamInfo info, StreamPosition position) {
        Reply reply = head(info, position);
        end(info, reply.body());
        return reply;
    }

    @Override
    public @Nullable Reply open(StreamInfo info, StreamPosition position) {
        return head(info, position);
    }

    private Reply head(StreamInfo info, StreamPosition position) {
        startIndex = position.index();
        boolean polling = query.live() == ReadQuery.Live.LONG_POLL;
        // The tag differs wherever the headers do, so that a 304 hides neither the stream's end nor later chunks.
        ETag tag = new ETag(
                info.id() + "." + info.era() + ":" + startIndex + ":" + endIndex
                        + (endIndex < info.nextIndex() ? "" : ":" + info.state()),
                false);
        HttpStatus status = HttpStatus.OK;
        if (polling && startIndex == info.nextIndex()) {
            status = HttpStatus.NO_CONTENT;
        } else if (!query.fromTail()
                && query.cached().stream().anyMatch(cached -> cached.isWildcard() || cached.compare(tag, false))) {
            status = HttpStatus.NOT_MODIFIED;
        }
        Reply reply = ResponseHeaders.read(status, info, endIndex);
        if (polling) {
            reply.headers().set("Stream-Cursor", query.cursor());
        }
        if (status != HttpStatus.NO_CONTENT && !query.fromTail()) {
            reply.headers().setETag(tag.formattedTag());
            reply.headers().setCacheControl("private, no-cache");
        }
        if (status == HttpStatus.OK) {
            beginBody(info, reply);
        } else {
            endIndex = startIndex;
        }
        return reply;
    }

    /** The length lets a client tell a cut response from a whole one, even through a proxy that speaks HTTP/1.0. */
    private void beginBody(StreamInfo info, Reply reply) {
        inArray = Mode.of(info) == Mode.JSON;
        reply.headers().set(HttpHeaders.CONTENT_TYPE, info.mediaType());
        if (bytes != UNKNOWN) {
            reply.headers().setContentLength(bytes + (inArray ? Math.max(2, endIndex - startIndex + 1) : 0));
        }
        if (inArray) {
            reply.body().add("[");
        }
    }

    @Override
    public Reply refuse(RuntimeException error) {
        return Reply.problem(error);
    }

    @Override
    public Encoding beginChunk(long index, Frames out) {
        if (inArray && index > startIndex) {
            out.add(COMMA);
        }
        return RangeFraming::copy;
    }

    private static int copy(byte[] slice, boolean more, Frames out) {
        out.add(slice);
        return slice.length;
    }

    @Override
    public void endChunk(long index, Frames out) {}

    @Override
    public void heartbeat(Frames out) {}

    @Override
    public boolean endsBefore(long index) {
        return index >= endIndex;
    }

    @Override
    public void end(StreamInfo info, Frames out) {
        if (inArray) {
            out.add("]");
        }
    }

    /** The head has promised the whole range. */
    @Override
    public boolean interrupt(RuntimeException error, Frames out) {
        return false;
    }
}

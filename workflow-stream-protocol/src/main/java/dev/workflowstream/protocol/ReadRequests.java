package dev.workflowstream.protocol;

import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.ChunkPage;
import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.spi.PageSlots;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;

/** Plans the answers to {@code GET} and {@code HEAD}. It waits for the database, never for a writer or a client. */
final class ReadRequests {

    /** A page from here has no chunks. Unlike {@link StreamReader#info}, it renews the idle TTL. */
    private static final long PAST_THE_TAIL = Long.MAX_VALUE;

    private static final int CHUNK_OVERHEAD = 40;

    /** A page keeps the whole of its first and last segments. */
    private static final int PAGE_OVERHEAD = 128 * 1024;

    private final StreamReader reader;
    private final StreamSettings settings;
    private final Duration longPollTimeout;
    private final Duration sseDuration;

    /** The pages of responses that are being sent. A response that loses its page reads the rest again. */
    private final PageSlots slots;

    ReadRequests(
            StreamReader reader,
            PageSlots slots,
            StreamSettings settings,
            Duration longPollTimeout,
            Duration sseDuration) {
        this.reader = reader;
        this.settings = settings;
        this.longPollTimeout = longPollTimeout;
        this.sseDuration = sseDuration;
        this.slots = slots;
    }

    Reply describe(String stream) {
        StreamInfo info = reader.info(stream).orElseThrow(() -> new StreamNotFoundException(stream));
        Reply reply = ResponseHeaders.atTail(Reply.empty(HttpStatus.OK), Offset.tail(info), info.state());
        reply.headers().set(HttpHeaders.CONTENT_TYPE, info.mediaType());
        if (info.idleTtl() != null) {
            reply.headers()
                    .set(ResponseHeaders.TTL, Long.toString(info.idleTtl().toSeconds()));
        } else if (info.expiresAt() != null) {
            reply.headers().set(ResponseHeaders.EXPIRES_AT, info.expiresAt().toString());
        }
        return reply;
    }

    Plan read(String stream, ReadQuery query) {
        Offset offset = query.offset();
        long asked = offset == null ? StreamPosition.FIRST_KEPT : offset.index();
        boolean sse = query.live() == ReadQuery.Live.SSE;
        ChunkPage page = reader.page(stream, sse || query.fromTail() ? PAST_THE_TAIL : asked, Integer.MAX_VALUE);
        StreamInfo info = page.info();
        long index = query.fromTail() ? info.nextIndex() : offset == null ? info.firstIndex() : asked;
        StreamPosition start = new StreamPosition(stream, info.id(), index, true, info.era());
        if (offset != null && offset.streamId() != info.id()) {
            throw new StreamGoneException(start, "the offset is another stream's; this one may have replaced it");
        }
        if (offset != null && (offset.era() != info.era() || asked > info.nextIndex())) {
            // A follower knows which chunks have outlived an era, and whether lost ones may come back.
            reader.follow(new StreamPosition(stream, info.id(), asked, true, offset.era()))
                    .close();
            if (asked > info.nextIndex()) {
                throw new StreamUnavailableException(
                        start,
                        "the offset is past the tail, while its producer may be storing lost chunks again",
                        null);
            }
        }
        if (sse) {
            return new Plan.Follow(start, new EventFraming(query, sseDuration));
        }
        if (query.live() == ReadQuery.Live.LONG_POLL && page.chunks().isEmpty() && info.state() == StreamState.OPEN) {
            return new Plan.Follow(start, new LongPollFraming(query, info, longPollTimeout, settings));
        }
        long bytes = page.chunks().stream().mapToLong(Chunk::size).sum();
        RangeFraming framing = query.live() == ReadQuery.Live.NO && page.hasMore()
                ? upToTheTail(query, info, start)
                : new RangeFraming(query, start.index() + page.chunks().size(), bytes);
        if (page.chunks().isEmpty()) {
            return framing.whole(info, start);
        }
        long memory = bytes + (long) CHUNK_OVERHEAD * page.chunks().size() + PAGE_OVERHEAD;
        // The slot is taken only by a response that begins, and its plan must then let go of the page.
        Queue<ChunkPage> planned = new ArrayDeque<>(List.of(page));
        return new Plan.Follow(
                start,
                framing,
                (rest, position) -> new PrefetchedFeed(slots.hold(planned.remove(), memory), info, rest, position));
    }

    /** A stock client that is told not to follow makes one request, and takes the answer for the whole stream. */
    private RangeFraming upToTheTail(ReadQuery query, StreamInfo info, StreamPosition start) {
        long bytes = start.index() == 0 ? info.size() : query.needsLength() ? count(start, info) : RangeFraming.UNKNOWN;
        return new RangeFraming(query, info.nextIndex(), bytes);
    }

    private long count(StreamPosition start, StreamInfo info) {
        try (ChunkCursor cursor = reader.follow(start)) {
            return cursor.stream()
                    .limit(info.nextIndex() - start.index())
                    .mapToLong(Chunk::size)
                    .sum();
        }
    }
}

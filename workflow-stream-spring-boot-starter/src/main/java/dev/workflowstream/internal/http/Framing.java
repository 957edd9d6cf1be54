package dev.workflowstream.internal.http;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;

/** The wire format of one response. One thread at a time calls it, and it never blocks. */
public interface Framing {

    /** The response's head and first frames, once the stream is found. May throw to refuse the stream. */
    Plan.Reply open(StreamInfo info, StreamPosition position);

    /** The whole response, if the stream could not be opened. */
    Plan.Reply refuse(RuntimeException error);

    /** Starts a chunk's frame, and says how its bytes go in. */
    Encoding beginChunk(long index, Frames out);

    void endChunk(long index, Frames out);

    /** The last frames, after the last chunk of a stream that ended in any way. */
    void end(StreamInfo info, Frames out);

    /** The last frames of a response that cannot go on. Returns false to cut the connection after them. */
    boolean interrupt(RuntimeException error, Frames out);
}

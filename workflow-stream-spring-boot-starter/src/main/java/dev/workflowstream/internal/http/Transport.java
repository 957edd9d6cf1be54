package dev.workflowstream.internal.http;

import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Reply;
import java.io.IOException;

/** One HTTP response on some server. One thread at a time calls it, and it never blocks. */
interface Transport {

    void head(Reply reply);

    /** Whether it takes a write now. If not, it pumps its delivery when it does. */
    boolean isReady() throws IOException;

    /** How many bytes to give it at a time. It may keep about this many for a client that has stopped reading. */
    int sliceSize();

    /** The caller may fill the frames again once this returns or throws. */
    void write(Frames frames) throws IOException;

    void flush() throws IOException;

    void complete();

    /** Drops the connection, so that the client cannot take the response for whole. */
    void abort();
}

package dev.workflowstream;

/**
 * Goes on with streams whose producer's node has died or shut down, if they were produced with
 * {@link StreamOptions#handingOverWithin}. With the starter, declare it as a bean on every node that may take over.
 *
 * <p>With several handlers, the first that {@link #accepts} a stream gets it.
 */
@FunctionalInterface
public interface HandOverHandler {

    /** Whether this handler can go on with a stream. Several nodes may be asked, and more than once. */
    default boolean accepts(StreamInfo stream) {
        return true;
    }

    /**
     * Runs on the one node that has got the stream, on a thread that may block. The producer stands at the stored tail;
     * end it, or hand it a publisher. An exception fails the stream.
     */
    void resume(StreamProducer producer) throws Exception;
}

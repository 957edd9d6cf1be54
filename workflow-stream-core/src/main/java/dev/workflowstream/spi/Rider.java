package dev.workflowstream.spi;

import dev.workflowstream.StreamState;

/**
 * A change to a module's own rows that commits with a stream's creation or its end. The producer sends it again with
 * them if the database loses that commit.
 *
 * @param function one of the schema, which takes {@code (at_shard int, stream_name text, argument jsonb, again
 *     boolean)}, where {@code again} says that the creation was lost. It runs in a group commit, so it never waits for
 *     a lock. It returns null, or else changes nothing and returns {@code BUSY} to be tried again or {@code MISSING} to
 *     refuse the creation
 * @param argument JSON that {@code jsonb} accepts
 */
public record Rider(String function, String argument) {

    /** Every producer of a node is one. */
    public interface Carrier {

        /**
         * The rider goes with this producer's own end, if that has this state and every chunk is stored. Call it before
         * asking for the end.
         */
        void endWith(StreamState state, Rider rider);

        /** What the stream's row has as its {@code producer}, for as long as the stream is this producer's. */
        long token();

        /** If its node is shutting down, gives the stream up, to be handed over. Returns whether it did. */
        boolean leaveIfDraining();
    }
}

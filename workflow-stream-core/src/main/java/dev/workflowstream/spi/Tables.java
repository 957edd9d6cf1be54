package dev.workflowstream.spi;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamState;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.jdbc.core.RowMapper;

/**
 * A module's own tables, beside the streams. Each row belongs to a run, and lies in that run's shard.
 *
 * <p>A statement names the schema as <code>{schema}</code>. It joins the caller's transaction if there is one, and is
 * otherwise repeated until the database answers, so it must be safe to repeat. A failure is a {@code StreamException}.
 * Any thread that may block may call.
 */
public interface Tables {

    /**
     * A module's scripts. The one for its functions is {@code R__<module>.sql}. That defines {@code
     * <module>_schema_versions()}, which is like the streams' own, and {@code <module>_distribute(allowed boolean)}.
     *
     * @param location the folder on the class path
     * @param tables the {@code V} scripts, in the order of their versions from 1 on
     */
    record Scripts(String module, String location, int version, List<String> tables) {}

    /** Hears when runs may have changed, on any node. It must not block. */
    interface Listener {
        /** A run with this {@link Hints#runKey} was announced, or has a new stream. */
        void hint(int key);

        /** Any run may have changed, since hints can be lost. */
        void poll();
    }

    /** Does for a module what {@code schema.mode} says. */
    void install(Scripts scripts);

    /** The statement's first parameter is the run's shard, which is not among {@code parameters}. */
    <T> List<T> read(String run, String sql, RowMapper<T> mapper, @Nullable Object... parameters);

    /** Like {@link #read}, for a statement that changes rows. */
    <T> List<T> write(String run, String sql, RowMapper<T> mapper, @Nullable Object... parameters);

    /** A plain statement on all shards, which has no parameter for one. An error names {@code subject}. */
    <T> List<T> everywhere(String subject, String sql, RowMapper<T> mapper, @Nullable Object... parameters);

    /** Whether a statement would join a transaction of the caller's. */
    boolean joinsTransaction();

    /** The same for runs that one statement may change together. */
    int shardOf(String run);

    /**
     * Creates a stream with a rider, and returns its producer.
     *
     * @throws dev.workflowstream.StreamNotFoundException if the rider refuses
     */
    StreamProducer produce(String stream, StreamOptions options, Rider rider);

    /** Hints to every node's listeners that a run's rows have changed, once the caller's transaction is over. */
    void announce(String run);

    void listen(Listener listener);

    /**
     * A change to a module's own rows that commits with a stream's creation or its end. The producer sends it again with
     * them if the database loses that commit.
     *
     * <p>The module defines {@code ride(at_shard int, argument jsonb, again boolean)} in the schema, where {@code again} says
     * that the creation was lost. That function runs in a group commit, so it never waits for a lock. It returns null, or
     * else changes nothing and returns {@code BUSY} to be tried again or {@code MISSING} to refuse the creation.
     *
     * @param argument JSON that {@code jsonb} accepts. With an end, its field {@code keptFor} says how long the stream stays
     */
    record Rider(String argument) {

        /** Every producer of a node is one. */
        public interface Carrier {

            /**
             * The rider goes with this producer's own end, if that has this state and every chunk is stored. Call it before
             * asking for the end.
             */
            void endWith(StreamState state, Rider rider);

            /** What the stream's row has as its {@code producer}, for as long as the stream is this producer's. */
            long producerId();

            /**
             * Like a pipe, for work that writes through {@link #gather}: the stream ends as the work does, and the work is
             * cancelled if the stream ends first. It does not wait for the work to be subscribed.
             */
            CompletionStage<StreamInfo> endAfter(Publisher<Void> work);

            /**
             * Adds a chunk as a pipe would, and keeps the array. Null means that more may follow at once. Otherwise the
             * result completes when more may, and never if the work is being cancelled.
             *
             * @param growing lets the chunk grow while it waits for its commit. It is called once, under a lock, for what
             *     the chunk has become. It is not called if the chunk is dropped
             */
            @Nullable
            CompletableFuture<?> gather(byte[] chunk, @Nullable Supplier<byte[]> growing);

            /** If its node is shutting down, gives the stream up, to be handed over. Returns whether it did. */
            boolean leaveIfDraining();
        }
    }
}

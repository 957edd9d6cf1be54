package dev.workflowstream.postgres;

import dev.workflowstream.HandOverHandler;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamSetupException;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.internal.storage.CallerTransaction;
import dev.workflowstream.spi.Measurements;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.transaction.TransactionExecutionListener;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

/**
 * A reader and a writer on a PostgreSQL connection pool. Make one for each process and close it at shutdown. Its
 * followers see its own writes at once, and those of other processes by polling.
 *
 * <p>It polls ten times in each {@code poll-interval}. It has no connections of its own, so leave some free in the
 * pool: two for the first start, which installs the schema.
 */
public final class PostgresStreams implements AutoCloseable {

    private final Node node;

    private PostgresStreams(Node node) {
        this.node = node;
    }

    /** Starts with the default settings, which install the schema. */
    public static PostgresStreams start(DataSource dataSource) {
        return start(dataSource, new StreamSettings(), JsonMapper.shared());
    }

    /**
     * Starts with the given settings and JSON mapper.
     *
     * @throws StreamSetupException if the settings, the database or the schema do not allow it
     */
    public static PostgresStreams start(DataSource dataSource, StreamSettings settings, ObjectMapper mapper) {
        return new PostgresStreams(Node.start(settings, dataSource, null, mapper, Measurements.NONE));
    }

    /**
     * A listener for the transaction manager. With it, a write in an {@code afterCommit} callback is committed when it
     * returns; without it, when the callbacks have all run. It is also how a JTA transaction is recognised, in which
     * a blocking write is refused.
     */
    public static TransactionExecutionListener transactionListener() {
        return CallerTransaction.LISTENER;
    }

    public StreamReader reader() {
        return node.reader();
    }

    public StreamWriter writer() {
        return node.writer();
    }

    /** Has this process go on with streams that are handed over. The first handler that accepts a stream gets it. */
    public void onHandOver(HandOverHandler... handlers) {
        node.serve(List.of(handlers));
    }

    /**
     * Releases followers, lets producers finish for {@code shutdown.drain}, flushes the accepted writes and ends every
     * thread.
     */
    @Override
    public void close() {
        node.close();
    }
}

package dev.workflowstream.internal.storage;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.postgresql.util.PSQLException;

/**
 * What a database error says about trying again. An error is judged with its causes, its next exceptions and those that
 * it suppressed: the driver reports a pooler's last words first, and the lost connection only behind them.
 * The severity is never read, since the driver gives it only in the language of {@code lc_messages}.
 */
public final class SqlStates {

    private static final String READ_ONLY = "25006";

    private SqlStates() {}

    /** The connection broke or the session was ended, so a statement that was sent may have committed. */
    public static boolean isOutcomeUnknown(SQLException error) {
        // 53200 is also the driver's own lack of memory. Poolers report their troubles as 58000 or XX000.
        return error.getSQLState() == null
                || hasState(error, "08", "57P", "40003", "53200", "58000", "XX000")
                || chain(error).anyMatch(IOException.class::isInstance);
    }

    /** The transaction lost a race and was rolled back. */
    public static boolean isRaceLost(SQLException error) {
        return hasState(error, "40001", "40P01") && !isOutcomeUnknown(error);
    }

    /**
     * The same statement may well succeed a little later: after a lost connection or race, a timeout, or on a server
     * that is starting, stopping, read-only or short of disk.
     */
    public static boolean isTransient(SQLException error) {
        return isOutcomeUnknown(error) || isRaceLost(error) || hasState(error, "53", "57", "55P03", READ_ONLY);
    }

    /**
     * A Citus coordinator could not use one of its workers. The connection is still good, and so are the other shards.
     */
    static boolean isWorkerDown(SQLException error) {
        return error instanceof Shard.Away
                || (isFromServer(error)
                        && startsWithAny(error, "08000", "08006", "57P")
                        && chain(error).count() == 1);
    }

    /** Gets a connection. A login that the server refuses may succeed later, unless its role or database is wrong. */
    static Connection logIn(DataSource source) throws SQLException {
        try {
            return source.getConnection();
        } catch (SQLException e) {
            if (chain(e).anyMatch(SqlStates::isFromServer) && !hasState(e, "28", "3D")) {
                throw new SQLException(e.getMessage(), "08004", e);
            }
            throw e;
        }
    }

    /** The server takes no writes on this connection, as when it was demoted. */
    static boolean isReadOnly(SQLException error) {
        return hasState(error, READ_ONLY);
    }

    /** The driver stopped waiting for an answer, and closed its socket. */
    static boolean isSilence(SQLException error) {
        return chain(error).anyMatch(SocketTimeoutException.class::isInstance);
    }

    private static boolean isFromServer(Throwable error) {
        return error instanceof PSQLException driver && driver.getServerErrorMessage() != null;
    }

    private static boolean hasState(SQLException error, String... prefixes) {
        return chain(error).anyMatch(each -> startsWithAny(each, prefixes));
    }

    private static boolean startsWithAny(Throwable error, String... prefixes) {
        return error instanceof SQLException sql
                && Stream.of(prefixes).anyMatch(String.valueOf(sql.getSQLState())::startsWith);
    }

    private static Stream<Throwable> chain(SQLException error) {
        List<Throwable> chain = new ArrayList<>(List.of(error));
        for (int i = 0; i < chain.size(); i++) {
            Throwable each = chain.get(i);
            Stream.concat(
                            Stream.of(
                                    each.getCause(), each instanceof SQLException sql ? sql.getNextException() : null),
                            Arrays.stream(each.getSuppressed()))
                    .filter(Objects::nonNull)
                    .filter(linked -> !chain.contains(linked))
                    .forEach(chain::add);
        }
        return chain.stream();
    }
}

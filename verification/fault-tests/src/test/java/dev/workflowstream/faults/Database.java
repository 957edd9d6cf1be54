package dev.workflowstream.faults;

import java.io.IOException;
import org.springframework.jdbc.core.JdbcTemplate;

/** What a {@link Chaos} runs on: one server, or several behind one port. */
sealed interface Database extends AutoCloseable permits Server, Citus {

    /** Where apps connect. */
    int port();

    default JdbcTemplate sql() {
        return Server.sql(port());
    }

    /** The port of the server that the next fault is to hit. */
    default int nextVictim() {
        return port();
    }

    /** Restarts the next victim, and returns when it takes connections. */
    void restart(boolean crash) throws IOException, InterruptedException;

    @Override
    void close() throws IOException;
}

package dev.workflowstream.internal.storage;

import java.sql.SQLException;
import java.sql.Statement;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;

/**
 * Undoes Flyway's change of the session's {@code search_path} in the transaction that made it. Flyway's own undoing
 * comes later, when a transaction pooler may have given the changed session to the app. The scripts name their schema.
 * It also silences the warnings that Citus gives for each function on tables that are not distributed yet.
 */
final class LocalSearchPath implements Callback {

    @Override
    public boolean supports(Event event, Context context) {
        return event == Event.BEFORE_EACH_MIGRATE || event == Event.AFTER_EACH_MIGRATE;
    }

    @Override
    public boolean canHandleInTransaction(Event event, Context context) {
        return true;
    }

    @Override
    public void handle(Event event, Context context) {
        try (Statement statement = context.getConnection().createStatement()) {
            statement.execute(
                    event == Event.BEFORE_EACH_MIGRATE ? "set local client_min_messages = error" : "reset search_path");
        } catch (SQLException e) {
            throw new FlywayException(e);
        }
    }

    @Override
    public String getCallbackName() {
        return "search_path";
    }
}

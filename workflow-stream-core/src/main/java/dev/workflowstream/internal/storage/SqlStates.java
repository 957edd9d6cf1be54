package dev.workflowstream.internal.storage;

import java.sql.SQLException;

/** What a database error says about trying again. */
public final class SqlStates {

    private SqlStates() {}

    /** The connection broke or the server ended the session, so a statement that was sent may have committed. */
    public static boolean isOutcomeUnknown(SQLException error) {
        String state = error.getSQLState();
        return state == null || state.startsWith("08") || state.startsWith("57P") || state.equals("53200");
    }

    /** The transaction lost a race and was rolled back. */
    public static boolean isRaceLost(SQLException error) {
        return "40001".equals(error.getSQLState()) || "40P01".equals(error.getSQLState());
    }

    /** The same statement may well succeed a little later. */
    public static boolean isTransient(SQLException error) {
        String state = String.valueOf(error.getSQLState());
        return isOutcomeUnknown(error)
                || isRaceLost(error)
                || state.startsWith("53")
                || state.startsWith("57")
                || state.equals("55P03");
    }
}

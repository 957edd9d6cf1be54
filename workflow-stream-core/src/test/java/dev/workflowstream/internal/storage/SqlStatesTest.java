package dev.workflowstream.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.EOFException;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

class SqlStatesTest {

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "a lost connection,        ERROR, 08006, true,  true",
        "a stopping server,        FATAL, 57P01, true,  true",
        "a starting server,        FATAL, 57P03, true,  true",
        "a pooler's own error,     ERROR, XX000, true,  true",
        "any end of the session,   FATAL, 25P03, true,  true",
        "a crash on a full disk,   PANIC, 53100, true,  true",
        "a read-only server,       ERROR, 25006, false, true",
        "a full disk,              ERROR, 53100, false, true",
        "a statement timeout,      ERROR, 57014, false, true",
        "a lock timeout,           ERROR, 55P03, false, true",
        "a deadlock,               ERROR, 40P01, false, true",
        "a missing table,          ERROR, 42P01, false, false",
        "a wrong password,         FATAL, 28P01, false, false",
        "a missing database,       FATAL, 3D000, false, false"
    })
    void anErrorSaysWhetherItMayHaveCommittedAndWhetherItCanPass(
            String what, String severity, String state, boolean unknown, boolean passing) {
        assertThat(SqlStates.isOutcomeUnknown(error(severity, state))).as(what).isEqualTo(unknown);
        assertThat(SqlStates.isTransient(error(severity, state))).as(what).isEqualTo(passing);
    }

    @Test
    void aLostConnectionAnywhereInTheChainOutweighsARollback() {
        SQLException next = error("ERROR", "40001");
        next.setNextException(error("ERROR", "08006"));
        SQLException suppressing = error("ERROR", "40001");
        suppressing.addSuppressed(error("FATAL", "42000"));
        SQLException caused = new SQLException("", "40001", new IllegalStateException(new EOFException()));

        assertThat(List.of(next, suppressing, caused))
                .allMatch(SqlStates::isOutcomeUnknown)
                .noneMatch(SqlStates::isRaceLost);
    }

    @Test
    void aChainThatLoopsIsJudgedAllTheSame() {
        SQLException race = error("ERROR", "40001");
        race.addSuppressed(new SQLException("", "25P02", race));

        assertThat(SqlStates.isRaceLost(race)).isTrue();
    }

    private static SQLException error(String severity, String state) {
        return new PSQLException(new ServerErrorMessage("S" + severity + "\0C" + state + "\0Mmessage\0"));
    }
}

package dev.workflowstream.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class SqlStatesTest {

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "a lost connection,        ERROR, 08006, true,  true",
        "a stopping server,        FATAL, 57P01, true,  true",
        "a starting server,        FATAL, 57P03, true,  true",
        "a pooler's own error,     ERROR, XX000, true,  true",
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

    @ParameterizedTest
    @CsvSource({"ERROR, FATAL", "FEHLER, FATAL", "ERREUR, FATAL", "ОШИБКА, ВАЖНО", "错误, 致命错误"})
    void theLanguageOfTheServerChangesNothing(String error, String fatal) {
        SQLException endOfSession = error(fatal, "57P01");
        endOfSession.setNextException(new SQLException("", "08006", new EOFException()));
        DataSource closedDatabase = new DriverManagerDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                throw error(fatal, "55000");
            }
        };

        assertThat(SqlStates.isWorkerDown(error(error, "08006"))).isTrue();
        assertThat(SqlStates.isWorkerDown(endOfSession)).isFalse();
        assertThatThrownBy(() -> SqlStates.logIn(closedDatabase))
                .isInstanceOfSatisfying(
                        SQLException.class,
                        e -> assertThat(SqlStates.isTransient(e)).isTrue());
    }

    @Test
    void aLostConnectionAnywhereInTheChainOutweighsARollback() {
        SQLException next = error("ERROR", "40001");
        next.setNextException(error("ERROR", "08006"));
        SQLException suppressing = error("ERROR", "40001");
        suppressing.addSuppressed(error("FATAL", "57P01"));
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

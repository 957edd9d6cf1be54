package dev.workflowstream.faults;

import dev.workflowstream.testing.NotOnCitus;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A part of {@link SurvivalTest} that mostly waits, so it starts first and runs beside the other classes. */
@Tag("extended")
@Order(1)
@NotOnCitus("It starts its own server")
class LongOutageTest {

    @AutoClose
    final Nodes nodes = new Nodes();

    @ParameterizedTest
    @ValueSource(ints = {120, 10})
    @Timeout(300)
    void answersAndTheirLeasesOutlastAnOutageOfSeconds(int seconds) throws Exception {
        Server server = nodes.own(Server.started());
        FaultNode producing = nodes.app(Server.url(server.port()));
        FaultNode following = nodes.app(Server.url(server.port()));
        Answers answers = new Answers("answer", 200, producing.writer(), following.reader()).awaitTokens(10);

        server.crash();
        answers.awaitTokens(50 * seconds);
        server.start();

        answers.awaitTokens(50).assertWhole(following.reader());
    }
}

package dev.workflowstream.internal.writing;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** When a node refuses new answers. */
class OverloadTest extends LaneBench {
    private int streams;

    @Test
    void aBacklogThatLastsIsAnOverloadUntilItIsWorkedOff() {
        commitEvery(50, 40, 400);
        assertThat(lanes.excess()).isEqualTo(1);

        commitEvery(10, 300, 150);
        arrive(150);
        assertThat(lanes.excess()).isZero();
    }

    @Test
    void theShareThatIsRefusedRisesByDegrees() {
        while (lanes.excess() == 0 && now < 10 * SECOND) {
            commitEvery(10, 1, 300);
        }

        assertThat(lanes.excess()).isStrictlyBetween(0.0, 0.5);
    }

    @Test
    void aSlowDatabaseThatKeepsUpIsNoOverload() {
        commitEvery(300, 20, Lanes.MAX_GROUP);
        arrive(Lanes.MAX_GROUP);

        assertThat(lanes.excess()).isZero();
    }

    @Test
    void onePauseIsNoOverload() {
        commitEvery(900, 1, 2 * Lanes.MAX_GROUP);

        assertThat(lanes.excess()).isZero();
    }

    @Test
    void theBacklogOfAPauseIsNoOverloadForANodeThatWorksItOff() {
        for (int pause = 0; pause < 5; pause++) {
            commitEvery(180, 1, 3_600);
            for (int commit = 0; commit < 200; commit++) {
                commitEvery(8, 1, 160);
                assertThat(lanes.excess()).isZero();
            }
        }
    }

    @Test
    void aNodeWhoseLoadHasGoneAtOnceRefusesNothing() {
        commitEvery(50, 40, 400);
        now += 2 * SECOND;
        lanes.expire();

        assertThat(lanes.excess()).isZero();
    }

    private void commitEvery(int millis, int commits, int newStreams) {
        for (int i = 0; i < commits; i++) {
            arrive(newStreams);
            now += millis * MILLI;
            commit();
        }
    }

    private void arrive(int count) {
        for (int i = 0; i < count; i++) {
            blocking("s" + streams++);
        }
    }
}

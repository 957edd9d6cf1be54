package dev.workflowstream.internal.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class FuturesTest {

    final RuntimeException error =
            CompletableFuture.supplyAsync(FuturesTest::madeElsewhere).join();

    @Test
    void anErrorFromAnotherThreadShowsWhereItWasMadeAndWhoWaitedForIt() {
        assertThatThrownBy(this::waitForIt)
                .isSameAs(error)
                .hasStackTraceContaining("madeElsewhere")
                .hasStackTraceContaining("waitForIt");
    }

    @Test
    void anErrorThatIsThrownToManyStopsGrowing() {
        for (int i = 0; i < 1000; i++) {
            assertThatThrownBy(this::waitForIt).isSameAs(error);
        }

        assertThat(error.getSuppressed()).hasSizeBetween(1, 10);
    }

    private static RuntimeException madeElsewhere() {
        return new IllegalStateException();
    }

    private void waitForIt() {
        Futures.await(CompletableFuture.failedFuture(error), IllegalStateException::new);
    }
}

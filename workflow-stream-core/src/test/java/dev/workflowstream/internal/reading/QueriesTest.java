package dev.workflowstream.internal.reading;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.StreamSettings;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.spi.Measurements;
import dev.workflowstream.spi.Threads;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tasks take no connection, and three may run at once. */
class QueriesTest {

    @AutoClose
    final Threads threads = new Threads();

    final Queries queries =
            new Queries(new Context(new StreamSettings(), null, threads, null, null, null, Measurements.NONE));

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aQueryNoLongerCountsWhenItsReaderHearsOfIt(boolean fails) {
        CompletableFuture<String> first = new CompletableFuture<>();
        CompletableFuture<String> second = new CompletableFuture<>();
        CompletableFuture<Boolean> idleThen = start(first).handle((value, error) -> queries.isIdle());
        assertThat(queries.isIdle()).isTrue();
        CompletableFuture<String> other = start(second);
        assertThat(queries.isIdle()).isFalse();

        if (fails) {
            first.completeExceptionally(new IllegalStateException());
        } else {
            first.complete("first");
        }

        assertThat(idleThen.join()).isTrue();
        second.complete("second");
        assertThat(other.join()).isEqualTo("second");
    }

    @Test
    void aQueryThatIsNoLongerWantedCountsWhileItRuns() {
        CompletableFuture<String> began = new CompletableFuture<>();
        CompletableFuture<String> end = new CompletableFuture<>();
        CompletableFuture<String> unwanted = queries.submit((deadline, wanted) -> {
            began.complete("began");
            return end.join();
        });
        CompletableFuture<String> other = start(end);
        began.join();

        unwanted.cancel(false);

        assertThat(queries.isIdle()).isFalse();
        end.complete("end");
        assertThat(other.join()).isEqualTo("end");
    }

    private CompletableFuture<String> start(CompletableFuture<String> outcome) {
        return queries.submit((deadline, wanted) -> outcome.join());
    }
}

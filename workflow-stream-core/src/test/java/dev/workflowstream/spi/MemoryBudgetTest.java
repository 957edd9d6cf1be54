package dev.workflowstream.spi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryBudgetTest {

    final MemoryBudget budget = new MemoryBudget(100);

    @ParameterizedTest
    @CsvSource({"99, false, false", "100, true, false", "101, true, true"})
    void itIsFullAtItsLimitAndExceededBeyond(long used, boolean full, boolean exceeded) {
        budget.add(used);

        assertThat(budget.isFull()).isEqualTo(full);
        assertThat(budget.isExceeded()).isEqualTo(exceeded);
    }

    @Test
    void whatIsGivenBackFitsAgain() {
        budget.add(150);
        budget.add(-90);

        assertThat(budget.fits(40)).isTrue();
        assertThat(budget.fits(41)).isFalse();
        assertThat(budget.fits(Long.MAX_VALUE)).isFalse();
    }

    @Test
    void noThreadsBytesAreLost() {
        IntStream.range(0, 100_000).parallel().forEach(i -> budget.add(i % 2 == 0 ? 3 : -1));

        assertThat(budget.used()).isEqualTo(100_000);
    }
}

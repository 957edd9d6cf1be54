package dev.workflowstream.internal.writing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.internal.storage.Segment;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.util.unit.DataSize;

class ProducerMemoryTest {
    final ProducerMemory memory = new ProducerMemory(DataSize.ofKilobytes(64));
    final ProducerMemory.Kept kept = memory.new Kept();

    @Test
    void aProducerKeepsOnlyItsShare() {
        store(1000);

        assertThat(memory.used()).isLessThanOrEqualTo(8 * 1024);
        assertThat(kept.takeLast(50)).hasSize(50);
        assertThat(kept.takeLast(950)).isNull();
    }

    @Test
    void repackingLeavesNothingCountedAfterTheRelease() {
        store(10);
        assertThat(kept.repack(10)).map(Segment::count).containsExactly(10);
        assertThat(kept.takeLast(3)).map(Segment::count).containsExactly(3);

        kept.release();

        assertThat(memory.used()).isZero();
    }

    @Test
    void aLongStreamOfEmptyChunksIsNotRepacked() {
        ProducerMemory.Kept roomy = new ProducerMemory(DataSize.ofMegabytes(1)).new Kept();
        roomy.add(Segment.pack(Collections.nCopies(300_000, new byte[0])));

        assertThat(roomy.repack(300_000)).isEmpty();
    }

    private void store(int segments) {
        for (int i = 0; i < segments; i++) {
            kept.add(Segment.pack(List.of(new byte[5])));
        }
    }
}

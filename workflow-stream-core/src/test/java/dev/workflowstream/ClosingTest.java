package dev.workflowstream;

import static dev.workflowstream.Cluster.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.workflowstream.internal.node.Node;
import java.util.Iterator;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ClosingTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    final Node node = cluster.node();

    /** The reader never waits and never moves on, so only the close can end its loop. */
    @Test
    void aThreadThatIsReadingWhenItsCursorIsClosedNeverSeesANormalEnd() throws Exception {
        node.writer().append("s", "a");

        for (int round = 0; round < 300; round++) {
            ChunkCursor cursor = node.reader().read("s", 0);
            CountDownLatch reading = new CountDownLatch(1000);
            Future<Throwable> end = cluster.threads.submit(() -> catchThrowable(() -> {
                while (cursor.iterator().hasNext()) {
                    reading.countDown();
                }
            }));
            reading.await();
            cursor.close();

            assertThat(end.get()).isInstanceOf(StreamException.class).hasMessageContaining("closed");
        }
    }

    @Test
    void aChunkThatWasAnnouncedBeforeTheCloseIsNotDeliveredAfterIt() {
        node.writer().write("s", Batch.text(numbers(0, 2)));
        ChunkCursor cursor = node.reader().read("s", 0);
        Iterator<Chunk> chunks = cursor.iterator();
        assertThat(chunks.hasNext()).isTrue();

        cursor.close();

        assertThatThrownBy(chunks::next).isInstanceOf(StreamException.class).hasMessageContaining("closed");
        assertThat(cursor.position().index()).isZero();
    }
}

package dev.workflowstream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.internal.node.Node;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DeleteRunTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    @Test
    void aStreamThatIsCreatedWhileItsRunIsBeingDeletedGoesToo() throws Exception {
        Node deleter = cluster.node();
        StreamWriter other = cluster.node().writer();
        other.append("run/held", "x");
        other.append("run/free", "x");
        Cluster.OpenTransaction holding = cluster.openTransaction(() -> other.append("run/held", "y"));
        Future<Long> deleted = cluster.threads.submit(() -> deleter.writer().deleteRun("run"));
        await().until(() -> deleter.reader().info("run/free").isEmpty());

        other.append("run/late", "x");
        holding.end(true);

        assertThat(deleted.get()).isEqualTo(3);
        assertThat(deleter.reader().list("run", 10)).isEmpty();
    }
}

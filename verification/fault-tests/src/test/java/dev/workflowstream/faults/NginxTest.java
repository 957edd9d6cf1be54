package dev.workflowstream.faults;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.Batch;
import dev.workflowstream.testing.NotOnCitus;
import dev.workflowstream.testing.SseClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("extended")
@Order(2)
@NotOnCitus("It starts its own server")
class NginxTest {

    @AutoClose
    final Nodes nodes = new Nodes();

    /** The silence outlasts Tomcat's async timeout of 30 s and nginx's read timeout of 60 s. */
    @Test
    void aStreamThatIsSilentForSeventySecondsGetsHeartbeatsAndThenItsNextChunk(@TempDir Path directory)
            throws Exception {
        FaultNode app = nodes.webApp(Server.url(Server.shared()));
        Program nginx = nodes.own(Program.nginx(directory, app.app().port()));
        app.writer().append("s", "a");
        SseClient client = nodes.own(SseClient.get(nginx.url() + "/sse/s", null));
        assertThat(client.header("Server")).startsWith("nginx");
        assertThat(Waits.event(client).data()).isEqualTo("\"a\"");

        long began = System.nanoTime();
        CompletableFuture<?> next = CompletableFuture.runAsync(
                () -> app.writer().write("s", Batch.text("b").thenComplete()),
                CompletableFuture.delayedExecutor(70, SECONDS));

        assertThat(List.of(client.line(), client.line(), client.line())).containsOnly(":");
        assertThat(next).as("the heartbeats were not held back").isNotDone();
        assertThat(Waits.event(client).data()).isEqualTo("\"b\"");
        assertThat(Waits.since(began)).isGreaterThanOrEqualTo(Duration.ofSeconds(70));
        assertThat(Waits.event(client).name()).isEqualTo("end");
    }
}

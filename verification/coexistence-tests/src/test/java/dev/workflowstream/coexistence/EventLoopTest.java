package dev.workflowstream.coexistence;

import static dev.workflowstream.coexistence.Stack.*;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.Batch;
import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamReader;
import dev.workflowstream.testing.SseClient;
import dev.workflowstream.web.AiSdkStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;

/** The flight recorder sees every park, sleep, wait and socket call of a thread, on any JDK and without an agent. */
@Tag("extended")
@Isolated("It records every event loop of the JVM")
class EventLoopTest {

    private static final List<String> WAITS =
            List.of("jdk.ThreadPark", "jdk.ThreadSleep", "jdk.JavaMonitorWait", "jdk.SocketRead", "jdk.SocketWrite");

    @AutoClose
    final Site site = new Site();

    @RestController
    static class Routes {

        private final StreamReader reader;

        Routes(StreamReader reader) {
            this.reader = reader;
        }

        @GetMapping("/chats/{id}")
        AiSdkStream resume(@PathVariable String id) {
            return AiSdkStream.resume(id);
        }

        @GetMapping("/flux/{id}")
        Flux<String> flux(@PathVariable String id) {
            return reader.followFlux(id + "/output", 0).map(Chunk::text);
        }

        /** Blocks on purpose, to show that it would be noticed. */
        @GetMapping("/blocking")
        String blocking() {
            try (ChunkCursor cursor = reader.follow("silent", 0)) {
                return cursor.poll(Duration.ofMillis(50)).toString();
            }
        }
    }

    @Test
    void deliveryNeverBlocksAnEventLoop(@TempDir Path directory) throws Exception {
        SiteApp app = site.start(
                WEBFLUX, JSON, OutputController.class, Routes.class, "workflow.stream.deadlines.creation=100ms");
        SiteApp other = site.start();
        other.writer().write("r/output", Batch.text(Collections.nCopies(600, "history ".repeat(1000))));
        other.writer().create("silent", StreamOptions.text());
        other.writer().appendJson("chat/1", Map.of("type", "start"));
        Path dump = directory.resolve("waits.jfr");

        try (Recording recording = new Recording()) {
            WAITS.forEach(event ->
                    recording.enable(event).withThreshold(Duration.ZERO).withStackTrace());
            recording.start();
            try (SseClient sse = SseClient.get(app.url("/runs/r/output"), null);
                    SseClient flux = SseClient.get(app.url("/flux/r"), null);
                    SseClient chat = SseClient.get(app.url("/chats/chat"), null)) {
                SseClient.get(app.url("/runs/r/output?startIndex=-1"), null).close();
                other.writer().append("r/output", "from afar");
                app.writer().write("r/output", Batch.text("from here").thenComplete());
                other.writer().complete("chat/1");
                assertThat(sse.rest()).hasSizeGreaterThan(602);
                assertThat(flux.rest()).hasSize(602);
                assertThat(chat.rest()).isNotEmpty();
            }
            assertThat(app.get("/runs/unknown/output").statusCode()).isEqualTo(404);
            assertThat(app.get("/blocking").statusCode()).isEqualTo(200);
            recording.dump(dump);
        }

        Map<Boolean, List<String>> onPurpose = RecordingFile.readAllEvents(dump).stream()
                .filter(event -> event.getThread() != null
                        && event.getStackTrace() != null
                        && String.valueOf(event.getThread().getJavaName()).startsWith("reactor-http"))
                .map(EventLoopTest::stack)
                .filter(EventLoopTest::isBlocking)
                .collect(Collectors.partitioningBy(stack -> stack.contains("Routes.blocking")));
        assertThat(onPurpose.get(true)).isNotEmpty();
        assertThat(onPurpose.get(false)).isEmpty();
    }

    /** Netty's own sockets do not block, and the lock of an executor's queue is held only to add or take a task. */
    private static boolean isBlocking(String stack) {
        if (stack.startsWith("jdk.JavaMonitorWait")) {
            return stack.contains("java.lang.Object.wait"); // Otherwise another thread is initializing a class.
        }
        return stack.startsWith("jdk.Socket")
                ? !stack.contains("io.netty.channel.socket.nio.NioSocketChannel.do")
                : !(stack.contains("ReentrantLock.lock") && stack.contains("ThreadPoolExecutor"));
    }

    private static String stack(RecordedEvent event) {
        return event.getStackTrace().getFrames().stream()
                .map(frame -> frame.getMethod().getType().getName() + "."
                        + frame.getMethod().getName())
                .collect(Collectors.joining("\n", event.getEventType().getName() + "\n", "\n"));
    }
}

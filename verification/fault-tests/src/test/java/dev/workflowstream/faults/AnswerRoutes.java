package dev.workflowstream.faults;

import dev.workflowstream.Batch;
import dev.workflowstream.HandOverHandler;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamWriter;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Produces the answers that a test asks for, and finishes those that are handed over. A stream's name says which
 * {@link Chunks} its source emits. The response has a line once the stream is claimed.
 */
@RestController
class AnswerRoutes implements HandOverHandler {

    /** How an answer is produced. */
    enum Kind {
        PIPE,
        /** A pipe that another node may finish. */
        RELAY,
        /** A pipe whose last {@link #LAST_CHUNKS} come only once its node has begun to shut down. */
        LATE,
        /** A blocking producer, with a line for each chunk as it is written. */
        BLOCKING
    }

    static final int LAST_CHUNKS = 250;
    private static final int PACED_AFTER_HAND_OVER = 100;

    private final StreamWriter writer;
    private final CompletableFuture<Boolean> shuttingDown = new CompletableFuture<>();

    AnswerRoutes(StreamWriter writer) {
        this.writer = writer;
    }

    @EventListener(ContextClosedEvent.class)
    void onShutdown() {
        shuttingDown.complete(true);
    }

    @PostMapping("/answer/{stream}")
    void answer(@PathVariable String stream, int pauseMillis, HttpServletResponse response)
            throws IOException, InterruptedException {
        History.Source source = History.Source.named(stream);
        StreamOptions options = source.kind() == Kind.RELAY
                ? StreamOptions.text().handingOverWithin(Duration.ofSeconds(30))
                : StreamOptions.text();
        PrintWriter out = response.getWriter();
        try (StreamProducer producer = writer.produce(stream, options)) {
            out.println("claimed");
            if (source.kind() == Kind.BLOCKING) {
                write(producer, source, pauseMillis, out);
                return;
            }
            int early = source.count() - (source.kind() == Kind.LATE ? LAST_CHUNKS : 0);
            Flux<String> late = source.kind() == Kind.LATE
                    ? Mono.fromFuture(shuttingDown, true).thenMany(paced(source, early, source.count(), pauseMillis))
                    : Flux.empty();
            producer.pipeText(paced(source, 0, early, pauseMillis).concatWith(late));
        } catch (StreamException e) {
            // The test finds out whether the stream exists, and how it ended.
        }
    }

    /** Slowly at first, so that faults can hit it, and then at once. */
    @Override
    public void resume(StreamProducer producer) {
        History.Source source = History.Source.named(producer.info().name());
        int from = (int) producer.info().nextIndex();
        int hurryAt = Math.min(source.count(), from + PACED_AFTER_HAND_OVER);
        producer.pipeText(paced(source, from, hurryAt, 10).concatWith(texts(source, hurryAt, source.count())));
    }

    private static void write(StreamProducer producer, History.Source source, int pauseMillis, PrintWriter out)
            throws InterruptedException {
        for (String text : texts(source, 0, source.count()).toIterable()) {
            String answer = WriteRoutes.answer(() -> producer.write(Batch.text(text)));
            out.println(answer);
            out.flush();
            if (!answer.startsWith(WriteRoutes.Answer.STORED.name())) {
                return;
            }
            Thread.sleep(pauseMillis);
        }
        producer.complete();
    }

    private static Flux<String> paced(History.Source source, int from, int to, int pauseMillis) {
        return texts(source, from, to).delayElements(Duration.ofMillis(pauseMillis));
    }

    private static Flux<String> texts(History.Source source, int from, int to) {
        return Flux.range(from, to - from).map(index -> Chunks.text(source.first() + index));
    }
}

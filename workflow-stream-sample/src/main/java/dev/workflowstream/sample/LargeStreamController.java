package dev.workflowstream.sample;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.web.SseStream;
import java.util.stream.LongStream;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** A stream of 350 MB, written by blocking code. */
@RestController
class LargeStreamController {

    private static final String STREAM = "large/output";
    private static final int CHUNKS = 11_597;
    private static final int BATCH = 32;

    private final StreamReader reader;
    private final StreamWriter writer;

    LargeStreamController(StreamReader reader, StreamWriter writer) {
        this.reader = reader;
        this.writer = writer;
    }

    /**
     * Answers when the stream is complete. It replaces one that has ended, and continues one that a crash left open.
     */
    @PostMapping("/large")
    StreamInfo generate() {
        if (reader.info(STREAM).map(StreamInfo::endedAt).isPresent()) {
            writer.delete(STREAM);
        }
        try (StreamProducer producer =
                writer.produce(STREAM, StreamOptions.text().takeOver())) {
            for (long next = producer.info().nextIndex(); next < CHUNKS; next += BATCH) {
                producer.write(Batch.text(LongStream.range(next, Math.min(next + BATCH, CHUNKS))
                        .mapToObj(SimulatedLog::chunk)
                        .toList()));
            }
            return producer.complete();
        }
    }

    @GetMapping("/large")
    ResponseEntity<StreamInfo> progress() {
        return reader.info(STREAM)
                .map(ResponseEntity::ok)
                .orElseGet(() -> ResponseEntity.noContent().build());
    }

    @GetMapping("/large/output")
    SseStream output() {
        return SseStream.of(STREAM);
    }
}

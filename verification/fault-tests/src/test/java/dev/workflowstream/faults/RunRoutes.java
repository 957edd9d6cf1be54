package dev.workflowstream.faults;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.web.SseStream;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Writes and serves the runs of {@link RunWorkload}. */
@RestController
record RunRoutes(StreamWriter writer, TransactionTemplate transactions) {

    static final int CHUNKS = 5;

    static String chunk(String stream, int index) {
        return stream + "#" + index;
    }

    @GetMapping("/run/{run}")
    SseStream follow(@PathVariable String run) {
        return SseStream.ofRun(run);
    }

    /** Safe to repeat. Answers whether the chunk is known to be stored. */
    @PostMapping("/run/{run}/{name}/{index}")
    String write(@PathVariable String run, @PathVariable String name, @PathVariable int index, boolean joined) {
        String stream = run + "/" + name;
        Batch batch = Batch.text(chunk(stream, index)).at(index);
        Runnable write = () -> writer.write(stream, index == CHUNKS - 1 ? batch.thenComplete() : batch);
        try {
            if (joined) {
                transactions.executeWithoutResult(status -> write.run());
            } else {
                write.run();
            }
            return "true";
        } catch (RuntimeException e) {
            return "false";
        }
    }
}

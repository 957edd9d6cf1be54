package dev.workflowstream.coexistence.slices;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import dev.workflowstream.web.SseStream;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@RestController
class RunController {

    private final StreamReader reader;

    RunController(StreamReader reader) {
        this.reader = reader;
    }

    @GetMapping("/runs/{id}/state")
    ResponseEntity<StreamState> state(@PathVariable String id) {
        return ResponseEntity.of(reader.info(id + "/output").map(StreamInfo::state));
    }

    @GetMapping("/runs/{id}/all")
    SseStream all(@PathVariable String id) {
        return SseStream.ofRun(id);
    }

    @GetMapping("/runs/{id}/output")
    SseStream output(@PathVariable String id) {
        return SseStream.of(id + "/output");
    }
}

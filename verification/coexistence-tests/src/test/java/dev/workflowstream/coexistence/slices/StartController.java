package dev.workflowstream.coexistence.slices;

import dev.workflowstream.StreamWriter;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;

@RestController
class StartController {

    private final StreamWriter writer;

    StartController(StreamWriter writer) {
        this.writer = writer;
    }

    @PostMapping("/runs/{id}")
    void start(@PathVariable String id, @RequestBody String prompt) {
        writer.pipeText(id + "/output", Flux.just(prompt.split(" ")));
    }
}

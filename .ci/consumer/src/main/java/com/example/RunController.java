package com.example;

import dev.workflowstream.StreamWriter;
import dev.workflowstream.web.SseStream;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** The README's example. */
@RestController
class RunController {

    private final Model model = new Model();

    @Autowired
    StreamWriter writer;

    @PostMapping("/runs/{id}")
    void start(@PathVariable String id, @RequestBody String prompt) {
        writer.pipeText(id + "/output", model.tokens(prompt));
    }

    @GetMapping("/runs/{id}/output")
    SseStream output(@PathVariable String id) {
        return SseStream.of(id + "/output");
    }
}

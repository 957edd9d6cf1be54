package com.example;

import dev.workflowstream.web.SseStream;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@RestController
class RunController {

    @GetMapping("/runs/{id}/output")
    SseStream output(@PathVariable String id) {
        return SseStream.of(id + "/output");
    }
}

package dev.workflowstream.sample;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.web.SseStream;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Starts, follows and stops runs. Any node can serve any of these requests. */
@RestController
class RunController {

    private static final int MAX_PROMPT = 2000;

    private final StreamWriter writer;
    private final SimulatedAgent agent;

    RunController(StreamWriter writer, SimulatedAgent agent) {
        this.writer = writer;
        this.agent = agent;
    }

    @PostMapping("/runs/{id}")
    @ResponseStatus(HttpStatus.ACCEPTED)
    StreamInfo start(@PathVariable String id, @RequestParam String prompt) {
        if (prompt.isBlank() || prompt.length() > MAX_PROMPT) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST, "A prompt has 1 to " + MAX_PROMPT + " characters.");
        }
        try (StreamProducer producer = writer.produce(outputOf(id), StreamOptions.text())) {
            producer.pipeText(agent.tokens(prompt));
            return producer.info();
        }
    }

    @GetMapping("/runs/{id}/output")
    SseStream output(@PathVariable String id) {
        return SseStream.of(outputOf(id));
    }

    @PostMapping("/runs/{id}/stop")
    StreamInfo stop(@PathVariable String id) {
        return writer.cancel(outputOf(id));
    }

    private static String outputOf(String id) {
        return "run-" + id + "/output";
    }
}

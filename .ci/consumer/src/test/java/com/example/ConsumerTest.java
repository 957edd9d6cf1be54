package com.example;

import static dev.workflowstream.test.StreamAssert.assertThatStream;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.test.AutoConfigureStreams;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import reactor.core.publisher.Flux;

@WebMvcTest
@AutoConfigureStreams
class ConsumerTest {

    @Test
    void aSliceHasRealStreams(
            @Autowired MockMvcTester mvc, @Autowired StreamReader reader, @Autowired StreamWriter writer) {
        writer.pipeText("run/output", Flux.just("a"));

        assertThatStream(reader, "run/output").isCompleted().texts().containsExactly("a");
        assertThat(mvc.get().uri("/runs/run/output")).bodyText().contains("data: \"a\"");
    }
}

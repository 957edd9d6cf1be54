package dev.workflowstream.coexistence.slices;

import static dev.workflowstream.test.StreamAssert.assertThatStream;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.StreamReader;
import dev.workflowstream.test.AutoConfigureStreams;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webflux.test.autoconfigure.WebFluxTest;
import org.springframework.test.web.reactive.server.WebTestClient;

@WebFluxTest({StartController.class, RunController.class})
@AutoConfigureStreams
class WebFluxSliceTest {

    @Test
    void aRunIsStoredAndServed(@Autowired WebTestClient client, @Autowired StreamReader reader) {
        client.post().uri("/runs/42").bodyValue("a b").exchange().expectStatus().isOk();

        assertThatStream(reader, "42/output").isCompleted().texts().containsExactly("a", "b");
        client.get()
                .uri("/runs/42/output")
                .exchange()
                .expectBody(String.class)
                .value(body -> assertThat(body).containsSubsequence("data: \"a\"", "data: \"b\"", "event: end"));
    }
}
